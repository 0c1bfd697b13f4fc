/* What the parts of diff share. diff.c opens the inputs, diff_schemas.c matches and compares their
 * columns, diff_rows.c compares their values, and diff_report.c prints what that finds. */
#ifndef NOCK_CLI_DIFF_H
#define NOCK_CLI_DIFF_H

#include "diff_cursor.h"

enum { UNMATCHED = -1 };

/* A value that differs. */
typedef struct diff_example {
    int64_t rows[2];
    char *values[2];
    bool is_shown_in_part;
    struct diff_example *next;
    char path[];
} diff_example;

/* A column of the first input. */
typedef struct diff_column {
    int64_t partner; /* its index in the second input */
    bool is_comparable;
    nock_type *common;   /* what both are cast to, if their types differ */
    int64_t equal_until; /* the row of the first input before which it is known to be equal */
    int64_t differences; /* counted to one past the examples */
    diff_example *first, *last;
} diff_column;

/* Rows that only one input has, behind which the two agree again. */
typedef struct diff_shift {
    int64_t rows[2]; /* where each input was */
    int side;
    int64_t count;
    char *first_row; /* as text */
} diff_shift;

enum { MOST_SHIFTS = 20 };

typedef struct comparison {
    const settings *settings;
    diff_cursor sides[2];
    diff_column *columns;
    int64_t column_count, most_examples;
    diff_shift shifts[MOST_SHIFTS];
    int shift_count, failed_searches;
    bool has_more_shifts; /* than are shown; comparing stopped at the next */
    bool differs;
} comparison;

/* Fills in `columns`, and prints how the schemas differ. */
void compare_schemas(comparison *c, nock_error *err);

/* Reads both inputs to their ends, so that a fault in the longer one is trouble too. */
void compare_rows(comparison *c, nock_error *err);

/* These two keep what is found at the cursors, for print_row_findings(). */
void add_example(comparison *c, int64_t column, const char *path, nock_error *err);
void add_shift(comparison *c, int side, int64_t count, nock_error *err);

void print_row_findings(comparison *c, nock_error *err);
void free_row_findings(comparison *c);

/* Starts a finding about a column, or about the whole if `field` is NULL. */
void print_heading(comparison *c, const nock_field *field, const char *finding, nock_error *err);

/* Around a line that is about one input. */
void begin_side(int indent, int side);
void end_side(void);

#endif
