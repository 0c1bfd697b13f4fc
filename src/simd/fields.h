/* What the kernels that split delimited text and JSON take and give. */
#ifndef NOCK_SIMD_FIELDS_H
#define NOCK_SIMD_FIELDS_H

#include <nock/base.h>

/* Where a backslash escapes the byte behind it. */
enum { NOCK_ESCAPES_NONE, NOCK_ESCAPES_QUOTED, NOCK_ESCAPES_ALL };

/* How far a scan of delimited text has come. A quote opens a field only at its start, and inside
 * one a doubled quote stands for itself. Any other quote is plain text. */
typedef struct nock_field_scan {
    uint8_t delimiter; /* neither of these is a line end, and the delimiter is not 0 */
    uint8_t quote;     /* 0 if there is none */
    uint8_t comment;   /* likewise; it is for the callers of the kernels to pass over comments */
    uint8_t escapes;
    bool keeps_returns; /* a CR ends no line; only with NOCK_ESCAPES_ALL */
    bool is_padded;  /* spaces at the start of a field are no part of it; the delimiter is none */
    bool is_escaped; /* the next byte follows an odd number of backslashes */
    bool is_in_quotes;
    bool is_within_field; /* outside quotes, the next byte cannot open any */
    bool follows_quotes;  /* the last byte closed some */
    /* These three are only ever set. An inner quote is one that closes, and that no delimiter, line
     * end or quote follows. An escape counts as one too. */
    bool saw_doubled_quote, saw_inner_quote, saw_quoted_line_end;
} nock_field_scan;

/* Lists that a scan appends to. Each needs room for an item for each byte, and for this many. */
enum { NOCK_MARK_SLACK = 16 };

/* This is added to a start if the field before it ends with a quote that closes. */
#define NOCK_AFTER_QUOTES UINT32_C(0x80000000)

typedef struct nock_field_marks {
    uint32_t *starts;    /* the position behind each delimiter, CR and LF that is outside quotes */
    uint32_t *line_ends; /* which of those follow a CR or LF */
    int64_t start_count, line_end_count;
} nock_field_marks;

/* How far a scan of JSON has come. Zeroed, it is outside strings. */
typedef struct nock_json_state {
    uint64_t in_string;  /* all ones or zero */
    uint64_t is_escaped; /* 1 if the next byte follows an odd number of backslashes */
    int64_t broken_end;  /* behind the first control character in a string, or 0 */
    int64_t density;     /* a guess at the marks in 64 bytes; it changes only the speed */
    bool skips_commas;
    bool has_backslash; /* only ever set */
} nock_json_state;

/* One field of each of 64 rows, without the quotes around it. */
typedef struct nock_field_column {
    uint32_t starts[64], ends[64];
    uint64_t empty, quoted; /* a bit for each; a quoted field is not empty */
} nock_field_column;

#endif
