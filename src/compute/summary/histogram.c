#include "compute/summary/histogram.h"

#include "scalar/big.h"

#include <float.h>
#include <math.h>

static int64_t halved(int64_t value, int times) { return value >> nock_min(times, 63); }

/* Widens the bins by at least `doublings`, and as far as it takes to hold the bins from `low` to
 * `high` too. Those two count in bins that are widened by `doublings`. */
static void cover(nock_histogram *histogram, int doublings, int64_t low, int64_t high) {
    nock_histogram *h = histogram;
    if (h->bins) {
        low = nock_min(low, halved(h->first, doublings));
        high = nock_max(high, halved(h->first + (h->bins - 1), doublings));
    }
    for (; (uint64_t)high - (uint64_t)low >= NOCK_BINS; doublings++) {
        low >>= 1;
        high >>= 1;
    }
    if (doublings || low != h->first) {
        int64_t counts[NOCK_BINS] = {0};
        for (int i = 0; i < h->bins; i++)
            counts[halved(h->first + i, doublings) - low] += h->counts[i];
        memcpy(h->counts, counts, sizeof counts);
    }
    h->exponent += doublings;
    h->first = low;
    h->bins = (int)(high - low) + 1;
}

static void add_words(nock_histogram *h, const nock_loaded *values) {
    cover(h, 0, halved(values->totals.least, h->exponent),
          halved(values->totals.greatest, h->exponent));
    nock_picks picks = values->picks;
    int64_t first = h->first;
    for (int i = 0, exponent = h->exponent; i < picks.count; i++)
        h->counts[halved(values->words[i], exponent) - first] += nock_picked_weight(&picks, i);
}

/* A negative value is below bin 0 even if the product underflows. */
static int64_t bin_of(double value, double scale) {
    double scaled = value * scale;
    int64_t whole = (int64_t)scaled;
    return whole - ((scaled < (double)whole) | ((value < 0) & !whole));
}

static void add_floats(nock_histogram *h, const nock_loaded *values) {
    nock_picks picks = values->picks;
    double low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < picks.count; i++) {
        double value = values->floats[i];
        if (!isfinite(value)) continue;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    if (low > high) return;
    if (!h->bins && values->form == NOCK_FORM_FLOATS) h->exponent = DBL_MIN_EXP;
    /* No bin is narrower than the last digit of the largest value, so its number fits. */
    int finest = ilogb(fmax(fmax(-low, high), DBL_MIN)) - DBL_MANT_DIG + 1;
    int exponent = (int)nock_max(h->exponent, finest);
    double scale = ldexp(1, -exponent);
    cover(h, exponent - h->exponent, bin_of(low, scale), bin_of(high, scale));
    scale = ldexp(1, -h->exponent);
    for (int64_t i = 0, first = h->first; i < picks.count; i++)
        if (isfinite(values->floats[i]))
            h->counts[bin_of(values->floats[i], scale) - first] += nock_picked_weight(&picks, i);
}

void nock_histogram_add(nock_histogram *histogram, const nock_loaded *values) {
    (values->form == NOCK_FORM_INTEGERS ? add_words : add_floats)(histogram, values);
}

/* What a number of bins spans, in the column's unit. */
static double span_of(nock_wide bins, const nock_histogram *histogram, const nock_type *type) {
    nock_big big;
    nock_big_load(&big, (uint64_t[]){bins.low, bins.high}, 16);
    return nock_nearest_double(&big, 1, -(int64_t)type->scale, histogram->exponent).value;
}

double nock_histogram_start(const nock_histogram *histogram, const nock_type *type) {
    /* The words of uint64 are the values less 2^63. */
    uint64_t below = type->id == NOCK_UINT64 ? UINT64_C(1) << (63 - histogram->exponent) : 0;
    return span_of(nock_wide_sum(nock_wide_of(histogram->first), (nock_wide){below, 0}), histogram,
                   type);
}

double nock_histogram_width(const nock_histogram *histogram, const nock_type *type) {
    return span_of(nock_wide_of(1), histogram, type);
}
