#include "display/fit.h"

#include "base/checked.h"

/* Below these widths, it is better to show fewer columns. */
enum { LEAST_TEXT = 14, LEAST_NAME = 12, LEAST_TYPE = 10, WIDEST_RIGID = 42 };

/* A column is never widened beyond this just to show its type. */
enum { WIDEST_TYPE = 40 };

static int least_width(const nock_column_fit *column) {
    int64_t values = nock_min(column->values, column->rigid ? WIDEST_RIGID : LEAST_TEXT);
    int64_t head = nock_max(nock_min(column->name, LEAST_NAME), nock_min(column->kind, LEAST_TYPE));
    return (int)nock_max(values, head);
}

static int name_and_values(const nock_column_fit *column) {
    return (int)nock_max(column->name, column->values);
}

static int type_too(const nock_column_fit *column) {
    return (int)nock_min(column->type, WIDEST_TYPE);
}

/* Widens the narrowest first, so that one long text does not starve the rest. */
static int widen(nock_column_fit *columns, int count, int room,
                 int (*wanted)(const nock_column_fit *)) {
    for (; room > 0; room--) {
        nock_column_fit *narrowest = NULL;
        for (nock_column_fit *column = columns; column < columns + count; column++)
            if (column->width && column->width < wanted(column) &&
                (!narrowest || column->width < narrowest->width))
                narrowest = column;
        if (!narrowest) break;
        narrowest->width++;
    }
    return room;
}

void nock_fit_columns(nock_column_fit *columns, int count, bool complete, int room) {
    int64_t needed = 0;
    for (int i = 0; i < count; i++) {
        columns[i].width = 0;
        needed += least_width(&columns[i]) + NOCK_CELL_MARGIN;
    }
    room -= 1; /* the last rule */
    if (!complete || (needed > room && count > 1)) room -= 1 + NOCK_CELL_MARGIN;

    /* Columns are taken from the left and the right in turn. A side stops at the first column that
     * is too wide for the room that is left, and the other side goes on. */
    int next[2] = {0, count - 1};
    bool open[2] = {true, true};
    for (int end = 0; next[0] <= next[1] && (open[0] || open[1]); end = !end) {
        nock_column_fit *column = &columns[next[end]];
        int width = least_width(column);
        if (next[0] == 0) width = (int)nock_max(1, nock_min(width, room - NOCK_CELL_MARGIN));
        open[end] = next[0] == 0 || width + NOCK_CELL_MARGIN <= room;
        if (!open[end]) continue;
        column->width = width;
        room -= width + NOCK_CELL_MARGIN;
        next[end] += end ? -1 : 1;
    }
    widen(columns, count, widen(columns, count, room, name_and_values), type_too);
}
