/* The budget of a pass, and the errors that end a pass. */
#include "compute/cast/pass.h"

#include <inttypes.h>

bool nock_pass_fail_limit(nock_pass *pass, const nock_step *step) {
    return nock_fail_at(pass->err, NOCK_LIMIT_BATCH_BYTES, &step->path, -1,
                        "converting it to %s takes the batch past its limit of %" PRId64
                        " bytes; raise the limit, or keep the stored type",
                        nock_type_brief(step->to).text, pass->budget->limit);
}

bool nock_pass_spend(nock_pass *pass, const nock_step *step, int64_t bytes) {
    nock_budget *budget = pass->budget;
    if (pass->err->code) return false;
    if (budget->zero_copy)
        return nock_fail_at(pass->err, NOCK_UNSUPPORTED, &step->path, -1,
                            "converting %s to %s needs a copy, which zero_copy forbids; turn that "
                            "off, or keep the stored type",
                            nock_type_brief(step->from).text, nock_type_brief(step->to).text);
    int64_t spent = atomic_load(&budget->spent);
    do {
        if (bytes > budget->limit - spent) return nock_pass_fail_limit(pass, step);
    } while (!atomic_compare_exchange_weak(&budget->spent, &spent, spent + bytes));
    pass->spent += bytes;
    return true;
}

int64_t *nock_pass_rows(nock_pass *pass, const nock_step *step, int64_t count) {
    int64_t size = nock_product(count, sizeof(int64_t));
    if (size > pass->budget->limit) nock_pass_fail_limit(pass, step);
    return nock_alloc(size, pass->err);
}

void *nock_pass_reject_value(nock_pass *pass, nock_cast_input in, int64_t slot) {
    pass->bad_value = true;
    nock_error_locate(pass->err, &in.step->path, in.rows ? in.rows[slot] : NOCK_NO_ROW);
    return NULL;
}
