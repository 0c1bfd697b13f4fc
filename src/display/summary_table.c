/* A summary as a table for people. Where one line is too narrow for a row, it takes two, so that
 * every figure is shown and bounds are seldom cut. */
#include "display/cell.h"
#include "display/fit.h"
#include "display/grid.h"
#include "display/summary.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

enum { WIDEST_CELL = 80, MOST_BARS = 32 };

#define CYAN "\x1b[36m"

/* In two lines, each pair shares a column of the table. */
typedef enum figure { NAME, TYPE, NULLS, DISTINCT, MIN, MAX, MEAN, SHAPE, FIGURES } figure;

static const figure one_line[FIGURES] = {NAME, TYPE, NULLS, MIN, MAX, MEAN, DISTINCT, SHAPE};
static const char *const headings[FIGURES] = {"column", "type", "nulls", "distinct",
                                              "min",    "max",  "mean",  "distribution"};

typedef struct table {
    const nock_batch *summary;
    bool color;
    int lines, columns; /* of one row */
    int widths[FIGURES];
    nock_vector text, cell;
    nock_error *err;
} table;

typedef struct short_text {
    char text[40];
} short_text;

static figure figure_at(const table *t, int column, int line) {
    return t->lines == 1 ? one_line[column] : (figure)(2 * column + line);
}

static nock_value value_at(const table *t, nock_summary_column column, int64_t row) {
    nock_value value;
    nock_get_value(nock_batch_column(t->summary, column), row, &value, t->err);
    return value;
}

static void repeat(table *t, nock_vector *to, const char *text, int64_t times) {
    for (; times > 0; times--) nock_vector_append(to, text, (int64_t)strlen(text), t->err);
}

static void put(table *t, const char *text) { repeat(t, &t->text, text, 1); }

static void put_color(table *t, const char *color) { repeat(t, &t->text, color, t->color); }

/* Such as 1,234,567. */
static short_text grouped(const char *prefix, int64_t count) {
    short_text result;
    char digits[24], *out = result.text + snprintf(result.text, sizeof result.text, "%s", prefix);
    for (int i = 0, size = snprintf(digits, sizeof digits, "%" PRId64, count); i <= size; i++) {
        if (i && i < size && (size - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

/* Six digits, or as many as it takes to show tenths. */
static short_text rounded(double mean) {
    short_text result, local;
    if (!isfinite(mean)) {
        snprintf(result.text, sizeof result.text, "%s",
                 isnan(mean) ? "NaN"
                 : mean < 0  ? "-Infinity"
                             : "Infinity");
        return result;
    }
    bool is_large = fabs(mean) >= 1e5 && fabs(mean) < 1e12;
    snprintf(local.text, sizeof local.text, is_large ? "%.1f" : "%.6g", mean);
    /* What else printf() writes is the locale's decimal point. */
    char *out = result.text;
    for (const char *in = local.text; *in; in++)
        if (strchr("0123456789e+-", *in))
            *out++ = *in;
        else if (out == result.text || out[-1] != '.')
            *out++ = '.';
    *out = 0;
    return result;
}

/* Only all of the values are 100%. */
static short_text share_of(int64_t part, int64_t whole, bool is_least) {
    short_text result;
    double percent = 100 * (double)part / (double)nock_max(whole, 1);
    if (percent < 1) return grouped(is_least ? "≥×" : "×", part);
    snprintf(result.text, sizeof result.text, "%s%d%%", is_least ? "≥" : "",
             part >= whole ? 100 : (int)fmin(is_least ? percent : percent + 0.5, 99));
    return result;
}

/* Some bars cover one bin more than others. That must not show, so a bar stands for the mean of
 * its bins where values fill the range, and for their sum where they lie apart. */
static void measure_bars(nock_items bins, int bars, double *heights) {
    int64_t count = bins.stop - bins.start, filled = 0;
    for (int64_t i = bins.start; i < bins.stop; i++) filled += nock_signed_at(bins.items, i) > 0;
    for (int bar = 0; bar < bars; bar++) {
        int64_t first = bar * count / bars, stop = nock_max(first + 1, (bar + 1) * count / bars);
        heights[bar] = 0;
        for (int64_t i = first; i < stop; i++)
            heights[bar] += (double)nock_signed_at(bins.items, bins.start + i);
        if (filled > count / 2) heights[bar] /= (double)(stop - first);
    }
}

/* A bar is blank only where there is no value. Few bins each get the same number of bars. */
static int64_t draw_histogram(table *t, nock_place histogram, int width) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    enum { TALLEST = NOCK_COUNT(blocks) - 1 };
    nock_items bins;
    if (!nock_get_list(histogram.array->children[NOCK_HISTOGRAM_COUNTS], histogram.slot, &bins,
                       t->err) ||
        bins.stop == bins.start)
        return 0;
    int bars = (int)nock_min(width, MOST_BARS);
    if (bins.stop - bins.start < bars) bars -= (int)(bars % (bins.stop - bins.start));
    double heights[MOST_BARS], tallest = 0;
    measure_bars(bins, bars, heights);
    for (int i = 0; i < bars; i++) tallest = fmax(tallest, heights[i]);
    for (int i = 0; i < bars; i++) {
        int level = heights[i] > 0 ? (int)fmax(1, heights[i] / tallest * TALLEST + 0.5) : 0;
        repeat(t, &t->cell, blocks[level], 1);
    }
    return bars;
}

/* Each draw_ function fills `cell` and returns its width, which is at most `width`. */
static int64_t draw_text(table *t, const char *text, int64_t width) {
    return nock_append_fitted(&t->cell, nock_string(text), width, t->err);
}

static int64_t draw_value(table *t, nock_value value, int64_t width) {
    if (value.kind != NOCK_KIND_TEXT) return 0;
    if (!value.bytes.size) return draw_text(t, "\"\"", width);
    return nock_append_fitted(&t->cell, value.bytes, width, t->err);
}

/* An extension type is named as in the head of any table. */
static int64_t draw_type(table *t, int64_t row, int width) {
    nock_value text = value_at(t, NOCK_SUMMARY_TYPE, row);
    nock_bytes start = nock_string("extension<");
    if (text.bytes.size < start.size ||
        memcmp(text.bytes.data, start.data, (size_t)start.size) != 0)
        return draw_value(t, text, width);
    char *copy = nock_copy_text(text.bytes, t->err);
    nock_type *type = nock_type_parse(copy, t->err);
    char *label = type ? nock_type_label(type, t->err) : NULL;
    int64_t taken = draw_text(t, label, width);
    nock_free(label);
    nock_type_release(type);
    nock_free(copy);
    return taken;
}

/* An estimate keeps four digits, as the others mean nothing. */
static int64_t draw_distinct(table *t, int64_t row, int width) {
    bool is_estimate = value_at(t, NOCK_SUMMARY_ESTIMATED, row).boolean;
    int64_t count = value_at(t, NOCK_SUMMARY_DISTINCT, row).int64, step = 1;
    while (is_estimate && count / step >= 10000) step *= 10;
    return draw_text(t, grouped(is_estimate ? "~" : "", count / step * step).text, width);
}

static int64_t draw_shape(table *t, int64_t row, int width) {
    nock_value histogram = value_at(t, NOCK_SUMMARY_HISTOGRAM, row),
               common = value_at(t, NOCK_SUMMARY_MOST_COMMON, row);
    if (histogram.kind) return draw_histogram(t, histogram.place, width);
    if (!common.kind) return 0;
    short_text share = share_of(value_at(t, NOCK_SUMMARY_MOST_COMMON_COUNT, row).int64,
                                value_at(t, NOCK_SUMMARY_COUNT, row).int64,
                                value_at(t, NOCK_SUMMARY_ESTIMATED, row).boolean);
    int64_t room = nock_min(width, MOST_BARS) - nock_text_width(nock_string(share.text)) - 3;
    if (room < 2) return draw_value(t, common, width);
    int64_t taken = draw_value(t, common, room);
    taken += draw_text(t, " (", width);
    taken += draw_text(t, share.text, width);
    return taken + draw_text(t, ")", width);
}

/* Row -1 is the heading. */
static int64_t draw(table *t, int64_t row, figure which, int width) {
    t->cell.size = 0;
    if (row < 0) return draw_text(t, headings[which], width);
    switch (which) {
    case NAME: return draw_value(t, value_at(t, NOCK_SUMMARY_NAME, row), width);
    case TYPE: return draw_type(t, row, width);
    case MIN: return draw_value(t, value_at(t, NOCK_SUMMARY_MIN, row), width);
    case MAX: return draw_value(t, value_at(t, NOCK_SUMMARY_MAX, row), width);
    case NULLS:
        return draw_text(t, grouped("", value_at(t, NOCK_SUMMARY_NULLS, row).int64).text, width);
    case DISTINCT: return draw_distinct(t, row, width);
    case MEAN: {
        nock_value mean = value_at(t, NOCK_SUMMARY_MEAN, row);
        return mean.kind ? draw_text(t, rounded(mean.float64).text, width) : 0;
    }
    case SHAPE:
    case FIGURES: break;
    }
    return draw_shape(t, row, width);
}

static bool is_count(figure which) { return which == NULLS || which == DISTINCT; }

/* How far a figure is cut in each round of narrowing. Counts and means never are. */
enum { ROUNDS = 4, UNCUT = INT_MAX };
static const int shortest[FIGURES][ROUNDS] = {
    [NAME] = {24, 16, 14, 6},
    [TYPE] = {20, 12, 12, 6},
    [NULLS] = {UNCUT, UNCUT, UNCUT, UNCUT},
    [DISTINCT] = {UNCUT, UNCUT, UNCUT, UNCUT},
    [MIN] = {36, 27, 27, 6}, /* a UUID; a timestamp in microseconds */
    [MAX] = {36, 27, 27, 6},
    [MEAN] = {UNCUT, UNCUT, UNCUT, UNCUT},
    [SHAPE] = {16, 16, 12, 6},
};

/* Takes up to `excess` off the columns, the widest first, leaving each its `least`. Returns the
 * excess that is left. */
static int narrow(table *t, int excess, const int *least) {
    for (; excess > 0; excess--) {
        int widest = -1;
        for (int i = 0; i < t->columns; i++)
            if (t->widths[i] > least[i] && (widest < 0 || t->widths[i] > t->widths[widest]))
                widest = i;
        if (widest < 0) break;
        t->widths[widest]--;
    }
    return excess;
}

/* Lays a row out in `lines`, from the widths that show each figure whole. Returns whether it fits
 * after that many `rounds` of narrowing. */
static bool lay_out(table *t, int lines, int rounds, const int *whole, int width) {
    int least[ROUNDS][FIGURES] = {{0}}, excess = 1 - width;
    t->lines = lines;
    t->columns = FIGURES / lines;
    for (int i = 0; i < t->columns; i++) {
        t->widths[i] = 0;
        for (int line = 0; line < lines; line++) {
            figure which = figure_at(t, i, line);
            t->widths[i] = (int)nock_max(t->widths[i], whole[which]);
            for (int round = 0; round < rounds; round++)
                least[round][i] =
                    (int)nock_max(least[round][i], nock_min(whole[which], shortest[which][round]));
        }
        excess += t->widths[i] + NOCK_CELL_MARGIN;
    }
    for (int round = 0; round < rounds; round++) excess = narrow(t, excess, least[round]);
    return excess <= 0;
}

static void put_rule(table *t, const char *left, const char *cross, const char *right) {
    put_color(t, NOCK_FAINT);
    for (int i = 0; i < t->columns; i++) {
        put(t, i ? cross : left);
        repeat(t, &t->text, "─", t->widths[i] + 2);
    }
    put(t, right);
    put_color(t, NOCK_PLAIN);
    put(t, "\n");
}

static void put_in(table *t, const char *color, nock_bytes text) {
    if (color) put_color(t, color);
    nock_vector_append(&t->text, text.data, text.size, t->err);
    if (color) put_color(t, NOCK_PLAIN);
}

static const char *color_of(const table *t, int64_t row, figure which) {
    if (row < 0 || which == NAME) return NOCK_BOLD;
    if (which == TYPE || (which == NULLS && !value_at(t, NOCK_SUMMARY_NULLS, row).int64))
        return NOCK_FAINT;
    return which == SHAPE ? CYAN : NULL;
}

static void put_row(table *t, int64_t row) {
    for (int line = 0; line < t->lines; line++) {
        for (int i = 0; i < t->columns; i++) {
            figure which = figure_at(t, i, line);
            int64_t padding = t->widths[i] - draw(t, row, which, t->widths[i]);
            bool on_right = is_count(which) || (which == MEAN && t->lines == 1);
            put_in(t, NOCK_FAINT, nock_string("│"));
            repeat(t, &t->text, " ", 1 + (on_right ? padding : 0));
            put_in(t, color_of(t, row, which),
                   (nock_bytes){(const char *)t->cell.data, t->cell.size});
            repeat(t, &t->text, " ", 1 + (on_right ? 0 : padding));
        }
        put_in(t, NOCK_FAINT, nock_string("│"));
        put(t, "\n");
    }
}

static void put_footer(table *t) {
    int64_t rows = nock_sum(value_at(t, NOCK_SUMMARY_NULLS, 0).int64,
                            value_at(t, NOCK_SUMMARY_COUNT, 0).int64);
    bool has_estimate = false;
    for (int64_t row = 0; row < nock_batch_length(t->summary); row++)
        has_estimate |= value_at(t, NOCK_SUMMARY_ESTIMATED, row).boolean;
    put_color(t, NOCK_FAINT);
    put(t, grouped("", rows).text);
    put(t, rows == 1 ? " row" : " rows");
    if (has_estimate) put(t, "; ~ marks an estimate, within 2%");
    put_color(t, NOCK_PLAIN);
    put(t, "\n");
}

static void put_table(table *t, int width) {
    int64_t rows = nock_batch_length(t->summary);
    int whole[FIGURES] = {0};
    for (int64_t row = -1; row < rows && !t->err->code; row++)
        for (figure which = NAME; which < FIGURES; which++)
            whole[which] = (int)nock_max(whole[which], draw(t, row, which, WIDEST_CELL));
    if (!lay_out(t, 1, 1, whole, width)) lay_out(t, 2, ROUNDS, whole, width);
    put_rule(t, "┌", "┬", "┐");
    put_row(t, -1);
    for (int64_t row = 0; row < rows && !t->err->code; row++) {
        if (!row || t->lines > 1) put_rule(t, "├", "┼", "┤");
        put_row(t, row);
    }
    put_rule(t, "└", "┴", "┘");
    if (rows) put_footer(t);
}

char *nock_summary_text(const nock_batch *summary, const nock_text_options *options,
                        nock_error *err) {
    nock_text_options text = options ? *options : (nock_text_options){0};
    nock_schema *expected = nock_summary_schema(true, err);
    if (!summary || !nock_schema_equal(expected, nock_batch_schema(summary)))
        nock_fail(err, NOCK_MISUSE, "the batch is not a summary with distributions");
    int width = nock_display_width(&text, err);
    nock_schema_release(expected);
    table t = {.summary = summary, .color = text.color, .err = err};
    if (!err->code) put_table(&t, width);
    nock_vector_free(&t.cell);
    return nock_vector_take_text(&t.text, err);
}
