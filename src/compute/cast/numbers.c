/* Decimals and dates, which convert value by value. */
#include "compute/cast/pass.h"

enum { DAY_MILLISECONDS = 86400000 };

static bool to_days(const uint8_t *milliseconds, int64_t count, int32_t *out) {
    bool fits = true;
    for (int64_t i = 0; i < count; i++) {
        int64_t time = nock_load_int64(milliseconds, i), sign = -(int64_t)(time < 0);
        /* The complement of a negative time is positive, and makes the division round down. */
        int64_t days = (int64_t)((uint64_t)(time ^ sign) / DAY_MILLISECONDS);
        fits &= days <= INT32_MAX;
        out[i] = (int32_t)(days ^ sign);
    }
    return fits;
}

/* Returns whether every value fits, nulls included. */
static bool convert_values(const nock_step *step, const uint8_t *values, int64_t count, void *out) {
    int width = step->from->width;
    if (step->conversion == NOCK_CONVERT_DAYS) return to_days(values, count, out);
    if (step->conversion == NOCK_CONVERT_UNSCALED)
        return nock_decimals_to_int64(values, width, count, out);
    nock_decimals_to_float64(step->scale, values, width, count, out);
    return true;
}

const nock_array *nock_convert_numbers(nock_pass *pass, nock_cast_input in) {
    const nock_step *step = in.step;
    if (step->conversion == NOCK_CONVERT_UNSCALED && step->from->width == step->to->width)
        return nock_pass_keep(pass, in);
    nock_array *node = nock_pass_begin(pass, in);
    uint8_t *out = nock_pass_buffer(pass, in, node, 1);
    if (!out) return NULL;
    if (convert_values(step, nock_slot(in.array, 0), node->length, out)) return node;

    for (int64_t i = 0; i < node->length; i++) {
        if (!nock_is_live(in, i) ||
            convert_values(step, nock_slot(in.array, i), 1, out + i * step->to->width))
            continue;
        nock_fail(pass->err, NOCK_INVALID, "the value does not fit in %s; keep the stored type",
                  nock_type_id_name(step->to->id));
        return nock_pass_reject_value(pass, in, i);
    }
    return node;
}
