/* From the facts of a column to its type, or to the reason that it is text. */
#include "text/read/facts.h"

#include <stdio.h>

enum { INT64_DIGITS = 18, NARROW_DIGITS = 38, WIDE_DIGITS = 76 };

typedef struct verdict {
    nock_type_id id;
    nock_unit unit;
    int32_t scale;
    bool has_zone;
} verdict;

static const verdict as_text = {.id = NOCK_UTF8};

static verdict as_decimal(const nock_text_facts *facts) {
    int64_t digits = nock_max(facts->whole_digits, INT64_DIGITS) + facts->scale;
    if (facts->traits & (NOCK_HAS_EXPONENT | NOCK_NOT_FINITE) || digits > WIDE_DIGITS)
        return as_text;
    return (verdict){digits > NARROW_DIGITS ? NOCK_DECIMAL256 : NOCK_DECIMAL128,
                     .scale = facts->scale};
}

static verdict judge_numbers(const nock_text_facts *facts) {
    uint32_t traits = facts->traits;
    if (!(traits & NOCK_HAS_DIGITS) || nock_numbers_are_ambiguous(traits)) return as_text;
    if (!(traits & (NOCK_HAS_POINT | NOCK_HAS_COMMA | NOCK_HAS_EXPONENT | NOCK_NOT_FINITE)))
        return traits & NOCK_BEYOND_INT64 ? as_decimal(facts) : (verdict){.id = NOCK_INT64};
    verdict exact = as_decimal(facts);
    bool needs_decimal =
        traits & NOCK_BEYOND_FLOAT64 || (traits & NOCK_LONG_FRACTION && exact.id != NOCK_UTF8);
    return needs_decimal ? exact : (verdict){.id = NOCK_FLOAT64};
}

static nock_unit unit_of(const nock_text_facts *facts) {
    return (nock_unit)((facts->second_digits + 2) / 3);
}

static bool mixes_zones(uint32_t traits) {
    return traits & NOCK_HAS_ZONE && traits & NOCK_HAS_NO_ZONE;
}

static verdict judge_dates(const nock_text_facts *facts) {
    uint32_t traits = facts->traits;
    if (nock_dates_are_ambiguous(traits) || mixes_zones(traits) ||
        (unit_of(facts) == NOCK_NANO && traits & NOCK_BEYOND_NANOSECONDS))
        return as_text;
    if (!(traits & NOCK_HAS_CLOCK)) return (verdict){.id = NOCK_DATE32};
    return (verdict){NOCK_TIMESTAMP, unit_of(facts), .has_zone = traits & NOCK_HAS_ZONE};
}

/* Numbers count as dates if they all match the date format, as 20240131 may. */
static void count_families(const nock_text_facts *facts, int64_t counts[NOCK_FAMILIES]) {
    memcpy(counts, facts->counts, sizeof facts->counts);
    bool has_format = facts->traits & (NOCK_HAS_ZONE | NOCK_HAS_NO_ZONE);
    if (!has_format || facts->traits & NOCK_NOT_A_DATE) return;
    counts[NOCK_FAMILY_DATE] += counts[NOCK_FAMILY_NUMBER];
    counts[NOCK_FAMILY_NUMBER] = 0;
}

/* The largest family, and how many values are not in it. */
static nock_family largest_family(const int64_t counts[NOCK_FAMILIES], int64_t *strays) {
    nock_family most = NOCK_FAMILY_TEXT;
    *strays = 0;
    for (int k = 0; k < NOCK_FAMILIES; k++) {
        *strays += counts[k];
        if (counts[k] > counts[most]) most = (nock_family)k;
    }
    *strays -= counts[most];
    return most;
}

static verdict judge(const nock_text_facts *facts) {
    int64_t counts[NOCK_FAMILIES], strays;
    count_families(facts, counts);
    nock_family family = largest_family(counts, &strays);
    if (strays) return as_text;
    if (!counts[family]) return facts->has_null_words ? as_text : (verdict){.id = NOCK_NULL};
    switch (family) {
    case NOCK_FAMILY_BOOL: return (verdict){.id = NOCK_BOOL};
    case NOCK_FAMILY_NUMBER: return judge_numbers(facts);
    case NOCK_FAMILY_DATE: return judge_dates(facts);
    case NOCK_FAMILY_TIME: return (verdict){.id = NOCK_TIME64, .unit = unit_of(facts)};
    case NOCK_FAMILY_TEXT:
    case NOCK_FAMILIES: break;
    }
    return as_text;
}

static nock_type *type_of(verdict found, nock_error *err) {
    if (err->code) return NULL;
    if (nock_id_is_decimal(found.id))
        return nock_type_decimal(found.id, nock_decimal_digits(found.id), found.scale, err);
    if (found.id == NOCK_TIMESTAMP)
        return nock_type_timestamp(found.unit, found.has_zone ? "UTC" : NULL, err);
    if (found.id == NOCK_TIME64) return nock_type_time(found.unit, err);
    return nock_type_retain(nock_type_of(found.id));
}

nock_type *nock_text_facts_type(const nock_text_facts *facts, nock_error *err) {
    return type_of(judge(facts), err);
}

nock_type *nock_text_facts_decimal(const nock_text_facts *facts, nock_error *err) {
    nock_type_id id = judge(facts).id;
    verdict exact = as_decimal(facts);
    bool is_number = id == NOCK_INT64 || id == NOCK_FLOAT64 || nock_id_is_decimal(id);
    return is_number && exact.id != NOCK_UTF8 ? type_of(exact, err) : NULL;
}

bool nock_text_facts_admit(const nock_text_facts *facts, const nock_text_rules *rules,
                           nock_bytes text) {
    nock_text_facts more = *facts;
    nock_text_facts_add_one(&more, rules, text);
    verdict old = judge(facts);
    /* A long fraction is only rounded, as every other is. */
    if (old.id == NOCK_FLOAT64 && !(facts->traits & NOCK_LONG_FRACTION))
        more.traits &= ~(uint32_t)NOCK_LONG_FRACTION;
    verdict new = judge(&more);
    return old.id == new.id &&old.unit == new.unit &&old.has_zone == new.has_zone;
}

typedef struct place {
    char text[32];
} place;

static place place_of(const nock_example *example) {
    place where = {""};
    if (example->line > 0)
        snprintf(where.text, sizeof where.text, " on line %lld", (long long)example->line);
    return where;
}

static bool explain_strays(const nock_text_facts *facts, nock_family family, int64_t count,
                           int64_t strays, char *words, size_t room) {
    static const char *const kinds[] = {"bools", "numbers", "dates", "times"};
    if (count < (strays > 1 ? 4 * strays : 2)) return false;
    const nock_example *first = NULL;
    for (int k = 0; k < NOCK_FAMILIES; k++)
        if (k != (int)family && facts->firsts[k].line &&
            (!first || facts->firsts[k].line < first->line))
            first = &facts->firsts[k];
    if (!first) return false;
    char others[48] = "";
    if (strays > 1)
        snprintf(others, sizeof others, " and %lld more like it", (long long)strays - 1);
    snprintf(words, room,
             "is text, because \"%s\"%s%s stand%s among %lld %s; if that means no value, name it "
             "with --null, or else give --type",
             first->text, place_of(first).text, others, strays > 1 ? "" : "s", (long long)count,
             kinds[family]);
    return true;
}

static const char *reason_within(const nock_text_facts *facts, nock_family family) {
    uint32_t traits = facts->traits;
    if (family == NOCK_FAMILY_DATE && traits & NOCK_SHORT_YEAR)
        return "its dates have years of two digits; give --date-format, such as %m/%d/%y";
    if (family == NOCK_FAMILY_DATE && nock_dates_are_ambiguous(traits))
        return traits & NOCK_DAY_FIRST
                   ? "some dates have the day first and some the month"
                   : "its dates do not show whether the day or the month comes first; give "
                     "--date-format %d/%m/%Y or --date-format %m/%d/%Y";
    if (family == NOCK_FAMILY_DATE)
        return mixes_zones(traits) ? "some times have an offset from UTC and some have none; give "
                                     "--type to take the rest for UTC"
                                   : "it has nanoseconds, and years that those do not reach";
    if (!nock_numbers_are_ambiguous(traits))
        return traits & NOCK_HAS_DIGITS ? "no type holds all its numbers exactly; give --type"
                                        : NULL;
    if (traits & NOCK_HAS_THOUSANDS)
        return "its numbers seem to have thousands separators; to drop them, name the decimal mark "
               "with --decimal";
    return "a comma or point in its numbers may be a decimal mark or a thousands separator; name "
           "the decimal mark with --decimal";
}

bool nock_text_facts_explain(const nock_text_facts *facts, char *words, size_t room) {
    int64_t counts[NOCK_FAMILIES], strays;
    count_families(facts, counts);
    nock_family family = largest_family(counts, &strays);
    if (facts->is_plainly_text || family == NOCK_FAMILY_TEXT || judge(facts).id != NOCK_UTF8)
        return false;
    if (strays) return explain_strays(facts, family, counts[family], strays, words, room);
    const char *reason = reason_within(facts, family);
    const nock_example *example = facts->doubtful.line ? &facts->doubtful : &facts->firsts[family];
    if (reason)
        snprintf(words, room, "(\"%s\"%s) is text, because %s", example->text,
                 place_of(example).text, reason);
    return reason != NULL;
}
