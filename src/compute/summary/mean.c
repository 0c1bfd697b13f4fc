#include "compute/summary/mean.h"

#include "scalar/big.h"

#include <math.h>

/* 2^63 floats below LARGE have a finite sum, and so have any that are divided by LARGE_SCALE. */
#define LARGE 0x1p900
#define LARGE_SCALE 0x1p128

/* Adds `weight` times a signed integer of `count` limbs. */
static void add_limbs(nock_total *total, const void *limbs, int count, uint64_t weight) {
    uint64_t sign = nock_load_int64(limbs, count - 1) < 0 ? UINT64_MAX : 0;
    uint64_t carry = 0;
    for (int i = 0; i < NOCK_SUM_LIMBS; i++) {
        uint64_t limb = i < count ? nock_load_uint64(limbs, i) : sign;
        total->limbs[i] = nock_multiply_limb(limb, weight, total->limbs[i], &carry);
    }
}

static void add_weighted_float(nock_total *total, double value, int64_t weight) {
    if (!isfinite(value)) {
        total->not_finite += value;
        return;
    }
    nock_float_sum *to = fabs(value) < LARGE ? &total->small : &total->large;
    if (to == &total->large) value /= LARGE_SCALE;
    double product = value * (double)weight;
    nock_add_float(&to->sum, &to->error, product);
    if (weight > 1) to->error += fma(value, (double)weight, -product);
}

static void add_floats(nock_total *total, const nock_loaded *values) {
    const nock_picks *picks = &values->picks;
    bool are_small = !values->has_nan && nock_float_of_word(values->totals.least) > -LARGE &&
                     nock_float_of_word(values->totals.greatest) < LARGE;
    if (are_small && !picks->weights) {
        nock_simd()->sum_floats(values->floats, picks->count, &total->small);
        return;
    }
    for (int64_t i = 0; i < picks->count; i++)
        add_weighted_float(total, values->floats[i], nock_picked_weight(picks, i));
}

void nock_total_add(nock_total *total, const nock_loaded *values) {
    const nock_picks *picks = &values->picks;
    if (values->form == NOCK_FORM_FLOATS) {
        add_floats(total, values);
    } else if (values->form == NOCK_FORM_WIDE) {
        for (int64_t i = 0; i < picks->count; i++)
            add_limbs(total, nock_slot(picks->array, nock_picked_slot(picks, i)),
                      picks->array->type->width / 8, (uint64_t)nock_picked_weight(picks, i));
    } else if (picks->weights) {
        for (int64_t i = 0; i < picks->count; i++)
            add_limbs(total, &values->words[i], 1, (uint64_t)picks->weights[i]);
    } else {
        add_limbs(total, &values->totals.lower_sum, 1, 1);
        add_limbs(total, &values->totals.upper_sum, 1, UINT64_C(1) << 32);
    }
}

/* The remainder of a division is exact, so the quotient can be corrected by it. */
static double float_mean(nock_float_sum sum, int64_t count) {
    double quotient = sum.sum / (double)count;
    return quotient + (fma(-quotient, (double)count, sum.sum) + sum.error) / (double)count;
}

double nock_total_mean(const nock_total *total, const nock_type *type, int64_t count) {
    if (isnan(total->not_finite)) return NAN;
    if (nock_id_is_float(type->id))
        return total->not_finite +
               (float_mean(total->large, count) * LARGE_SCALE + float_mean(total->small, count));
    nock_total exact = *total;
    if (type->id == NOCK_UINT64) add_limbs(&exact, &count, 1, UINT64_C(1) << 63);
    nock_big sum;
    nock_big_load(&sum, exact.limbs, sizeof exact.limbs);
    return nock_nearest_double(&sum, (uint64_t)count, -(int64_t)type->scale, 0).value;
}
