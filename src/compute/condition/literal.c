#include "compute/condition/literal.h"

#include "base/bitmap.h"

nock_rank nock_rank_step(nock_rank rank, int step) {
    for (int i = 0; i < 4; i++) {
        uint64_t before = rank.limbs[i];
        rank.limbs[i] += (uint64_t)step;
        if (before != (step > 0 ? UINT64_MAX : 0)) break;
    }
    return rank;
}

bool nock_type_is_ranked(const nock_type *type) {
    return type->id >= NOCK_BOOL && type->id <= NOCK_DURATION;
}

static bool is_unsigned(const nock_type *type) {
    return type->id == NOCK_BOOL || (nock_id_is_integer(type->id) && !nock_id_is_signed(type->id));
}

nock_rank nock_rank_most(const nock_type *type) {
    /* 254 bits hold 76 digits, and leave room for the ranks of literals beyond. */
    int64_t bits = type->id == NOCK_BOOL ? 1 : nock_min(8 * type->width - !is_unsigned(type), 254);
    nock_rank most = {{0}};
    nock_bitmap_fill((uint8_t *)most.limbs, 0, bits, true);
    return most;
}

nock_rank nock_rank_least(const nock_type *type) {
    nock_rank least = nock_rank_most(type);
    for (int i = 0; i < 4; i++) least.limbs[i] = is_unsigned(type) ? 0 : ~least.limbs[i];
    return least;
}

int64_t nock_rank_of_infinity(const nock_type *type) {
    return type->width == 2 ? 0x7C00 : type->width == 4 ? 0x7F800000 : INT64_C(0x7FF) << 52;
}

/* A decimal may be stored with more digits than its precision, and a date64 with a time of day, so
 * their literals are read as finely as the width allows. */
static nock_fit parse_rank(const nock_type *type, nock_bytes text, nock_rank *rank) {
    *rank = nock_rank_of(0);
    if (nock_id_is_decimal(type->id))
        return nock_parse_decimal(text, nock_decimal_digits(NOCK_DECIMAL256), type->scale,
                                  sizeof *rank, rank->limbs);
    int64_t count = 0;
    nock_fit fit = type->id == NOCK_DATE64 ? nock_parse_timestamp(text, NOCK_MILLI, &count)
                                           : nock_parser_of(type)(type, text, &count);
    uint64_t bits = rank->limbs[0] = (uint64_t)count;
    if (is_unsigned(type)) return fit;
    uint64_t magnitude = nock_low_bits(8 * type->width - 1);
    if (bits > magnitude)
        *rank = nock_rank_of(
            (int64_t)(nock_id_is_float(type->id) ? ~(bits & magnitude) : bits | ~magnitude));
    return fit;
}

static nock_ranking just_above(nock_rank rank) {
    return (nock_ranking){.ceiling = nock_rank_step(rank, 1), .floor = rank};
}

static nock_ranking just_below(nock_rank rank) {
    return (nock_ranking){.ceiling = rank, .floor = nock_rank_step(rank, -1)};
}

static nock_ranking rank_float(const nock_type *type, nock_bytes text, nock_fit fit, int64_t rank) {
    int64_t infinity = nock_rank_of_infinity(type);
    if (fit == NOCK_TOO_HIGH) return just_below(nock_rank_of(infinity));
    if (fit == NOCK_TOO_LOW) return just_above(nock_rank_of(~infinity));
    if (rank > infinity || rank < ~infinity) return (nock_ranking){.is_nan = true};
    if (rank != 0 && rank != -1)
        return (nock_ranking){nock_rank_of(rank), nock_rank_of(rank), false};
    /* A number too small for the type is still not zero. */
    if (nock_parse_integer(text, true, 8, &(int64_t){0}) == NOCK_FITS)
        return (nock_ranking){nock_rank_of(-1), nock_rank_of(0), false};
    return rank ? just_below(nock_rank_of(-1)) : just_above(nock_rank_of(0));
}

static bool fail_misfit(const nock_type *type, nock_bytes text, nock_fit fit, nock_error *err) {
    nock_error misfit = {0};
    nock_fail_misfit(&misfit, fit, text, type, false);
    return nock_fail(err, NOCK_MISUSE, "%s", misfit.message);
}

bool nock_rank_literal(const nock_type *type, nock_bytes text, nock_ranking *ranking,
                       nock_error *err) {
    nock_digits_prepare();
    nock_rank rank;
    nock_fit fit = parse_rank(type, text, &rank);
    if (fit == NOCK_MALFORMED) return fail_misfit(type, text, fit, err);
    if (fit == NOCK_ROUNDED_DOWN)
        *ranking = just_above(rank);
    else if (fit == NOCK_ROUNDED_UP)
        *ranking = just_below(rank);
    else if (nock_id_is_float(type->id))
        *ranking = rank_float(type, text, fit, (int64_t)rank.limbs[0]);
    else if (fit == NOCK_FITS)
        *ranking = (nock_ranking){rank, rank, false};
    else
        *ranking = fit == NOCK_TOO_HIGH ? just_above(nock_rank_most(type))
                                        : just_below(nock_rank_least(type));
    return true;
}

nock_bytes nock_string_literal(const nock_type *type, nock_bytes text,
                               uint8_t room[NOCK_VALUE_ROOM], nock_error *err) {
    if (!nock_has_value_text(type)) return text;
    nock_digits_prepare();
    nock_fit fit = nock_parser_of(type)(type, text, room);
    if (fit) fail_misfit(type, text, fit, err);
    return (nock_bytes){(const char *)room, type->values ? type->values->width : type->width};
}
