/* Comparing batches. The type of a batch's rows holds all that makes schemas equal. */
#include <nock/compare.h>

bool nock_batch_equal(const nock_batch *a, const nock_batch *b) {
    return nock_array_equal(nock_batch_array(a), nock_batch_array(b));
}
