/* The reader that CSV and JSON share. It cuts the input into blocks of whole rows and sends them
 * through the ordered pipeline twice: the survey finds the types and notes where each block lies,
 * and a scan makes a batch of each block. A format says how to cut, survey and convert. */
#ifndef NOCK_TEXT_READ_READER_H
#define NOCK_TEXT_READ_READER_H

#include "base/vector.h"
#include "stream/file_type.h"
#include "text/read/facts.h"
#include "text/read/plain.h"
#include "text/read/spelling.h"

enum {
    NOCK_TEXT_BLOCK = 1 << 20,
    NOCK_TEXT_BATCH = 16 << 20, /* about the bytes of `batch_rows` rows */
    NOCK_LONGEST_ROW = 1 << 30, /* whatever the limits say, so that offsets fit 31 bits */
    NOCK_PIPE_SURVEY = 16 << 20,
    NOCK_KEPT_TEXT = 32 << 20 /* so much decoded text is kept from the survey for scans */
};

/* A batch of a wide table should still have rows enough to be worth its columns. */
static inline int64_t nock_text_block_size_for(int64_t columns, int64_t bytes_per_column) {
    return nock_max(NOCK_TEXT_BLOCK, nock_min(columns * bytes_per_column, 16 << 20));
}

/* Whole rows. A task gets them as UTF-8, with NOCK_TEXT_SLACK readable bytes of any value behind
 * them. The last block of an input, which may be empty, ends with a line end otherwise: the reader
 * adds one that is missing. A file may change between passes, so parsers assume nothing else. */
typedef struct nock_text_block {
    const char *text;
    int64_t size;
    int64_t offset;     /* in the input */
    int64_t first_line; /* counted from 1 */
    int64_t line_start; /* the offset at which that line starts */
    int64_t lines;      /* the line ends in it: LF, CRLF and CR */
    int64_t rows;       /* as the survey counted them, or -1 */
    int64_t row_limit;  /* a task stops after so many rows, and ignores what follows them */
    bool is_first, is_last;
    bool is_surveyed;            /* the inferred types are known to fit it */
    nock_allocation *allocation; /* that holds the text; may be NULL */
} nock_text_block;

/* The line of a byte in the block. It takes time in proportion to the bytes before it. */
int64_t nock_text_block_line(const nock_text_block *block, const char *at);

/* Which byte of its line it is, counted from 1. */
int64_t nock_text_block_column(const nock_text_block *block, const char *at);

/* Where the next block starts. */
typedef struct nock_text_place {
    int64_t offset, line, line_start;
    bool follows_return; /* an LF here belongs to the line before */
    bool is_end;
} nock_text_place;

/* The blocks at the start of an input that are known, and the place behind them. */
typedef struct nock_text_index {
    nock_vector blocks; /* they may have their text if the input is read in order */
    nock_text_place rest;
} nock_text_index;

/* What the options and the caller say about a column of the stored schema. */
typedef struct nock_text_choice {
    nock_type *type;    /* NULL if it is inferred */
    bool wants_decimal; /* the choice is the word `decimal` */
    bool is_borrowed;   /* the type is that of another input, and not what the caller asked for */
} nock_text_choice;

/* The first member of a format's reader. */
typedef struct nock_text_reader {
    nock_file_reader head; /* `start` may set its properties */
    const struct nock_text_format *format;
    nock_text_rules rules;
    nock_limits limits;   /* resolved */
    nock_schema *schema;  /* the option: all columns and their types; may be NULL */
    int64_t block_size;   /* `start` may raise it */
    int64_t footer_lines; /* at the end of the input, which are not read; `start` may set it */
    int64_t batch_rows;   /* `prepare` may limit the rows of a block, which is then cut shorter */
    bool is_hasty;        /* a pipe should be waited on for as few rows as possible */
    int64_t sample_rows;  /* INT64_MAX for all */

    /* These are set once the names are known, with an item for each stored column. */
    nock_text_choice *choices;
    /* These are set by `select`, with an item for each column that is delivered. The first two are
     * set before a survey that waits for it. */
    int64_t column_count;
    int64_t *columns; /* its index in the stored schema */
    nock_text_target *targets;
    nock_schema *delivered;

    void *findings; /* the format's, merged over the survey; NULL if there was none */

    /* The rest is not for formats. */
    nock_input input;
    nock_window window; /* the only one, for an input that is read in order */
    atomic_bool window_is_taken;
    nock_task_group task_group;
    nock_arena *arena;
    nock_schema *names;     /* the stored schema before `choices` were put in */
    nock_schema *unrefined; /* the stored schema before `select` */
    bool is_inferred;
    int64_t first_row_offset;
    nock_text_index surveyed;
    _Atomic(nock_text_index *) counted; /* of the whole input, if the survey did not get there */
    bool fits_all;                      /* the inferred types fit the rows behind `surveyed` too */
    bool is_pooled;                     /* the findings came from the caller */
    bool is_provisional;                /* as in the hints */
    bool is_used_up;                    /* a pipe has been read beyond `surveyed` */
    void (*notice)(void *context, const char *message);
    void *notice_context;
} nock_text_reader;

/* What the caller of `open` knows beside the options. Each member may be NULL. */
typedef struct nock_text_hints {
    const nock_schema *types; /* columns of these names are parsed as these types */
    bool are_borrowed;        /* those types are from other inputs */
    /* Findings from nock_text_reader_pool() that cover this input, which is then not surveyed. */
    const void *pool;
    bool is_provisional; /* the findings are for a pool, where others may settle their doubts */
    bool is_explained;   /* another input has told the pool's doubts */
} nock_text_hints;

typedef struct nock_text_format {
    /* NOCK_TEXT_READER_METHODS fills these two. The file type points at `methods`, and is opened
     * through `open`. */
    nock_reader_methods methods;
    nock_file_reader *(*open)(const struct nock_text_format *format, nock_window *start,
                              const nock_read_options *options, nock_text_hints hints,
                              nock_error *err);

    int64_t reader_size;
    /* Looks at the first bytes with nock_text_peek(), and passes over those before the first row.
     * If they name the columns and there is no schema, it sets `head.stored` to those, as utf8; the
     * survey then waits for `select`. Otherwise the survey runs at once and finds the columns. */
    bool (*start)(nock_text_reader *reader, const nock_read_options *options, nock_error *err);
    /* How many of the bytes, which start with a row, are whole rows; 0 if not even one is. It may
     * read nothing behind them, and they may be any bytes. */
    int64_t (*cut)(const nock_text_reader *reader, const char *text, int64_t size);
    /* Likewise, how many of them are the first `rows` rows; 0 if there are fewer. It is needed only
     * for `batch_rows`. */
    int64_t (*cut_rows)(const char *text, int64_t size, int64_t rows);
    /* What may have made a row too long, for the end of that error's message; may be NULL. */
    const char *long_row_advice;

    /* The next two run as tasks, and return the rows of the block. Their errors name the line. */

    /* Sets `*findings`, which is NULL and is freed even after an error, to what the block shows.
     * If `findings` itself is NULL, it only counts. */
    int64_t (*survey)(const nock_text_reader *reader, const nock_text_block *block, void **findings,
                      nock_error *err);
    /* Sets `columns[i]` to a reference to an array of the type `targets[i].plain`. */
    int64_t (*convert)(const nock_text_reader *reader, const nock_text_block *block,
                       nock_array **columns, nock_error *err);

    /* Adds findings about later rows, or another file, to `*into`, which may be NULL. Findings go
     * by the names of columns, and do not point into a reader or a block. */
    bool (*merge)(void **into, const void *from, nock_error *err);
    void (*free_findings)(void *findings); /* never gets NULL */
    /* Whether the reader's findings can change no more, so that the survey can end; may be NULL.
     * If `start` named the columns, it is asked before the survey too. */
    bool (*is_settled)(const nock_text_reader *reader);
    /* The stored schema that the reader's findings give, which are NULL for an input without rows.
     * The reader then puts in the types of `choices`. It is not called if there is a schema. */
    nock_schema *(*settle)(nock_text_reader *reader, nock_error *err);
    /* Called once `targets` are set, before any block is converted; may be NULL. */
    bool (*prepare)(nock_text_reader *reader, nock_error *err);
    /* Frees what the format added to the reader, which starts zeroed; may be NULL. */
    void (*release)(nock_text_reader *reader);
} nock_text_format;

/* For `start`: the next bytes, behind any byte order mark. It waits for `least` of them and gives
 * at most `most`. Fewer than `least` are all that there are. They last until the next call, have no
 * slack and may be any bytes. */
nock_bytes nock_text_peek(nock_text_reader *reader, int64_t least, int64_t most, nock_error *err);

/* For `start`: passes over bytes that it has peeked at, and counts their lines. */
void nock_text_pass(nock_text_reader *reader, int64_t size);

/* How many of the bytes are left without as many last lines as the footer has. Whether or not more
 * bytes follow, those are no part of the footer. */
int64_t nock_text_before_footer(const nock_text_reader *reader, nock_bytes text);

/* The line at which the next peek starts. */
static inline int64_t nock_text_next_line(const nock_text_reader *reader) {
    return reader->surveyed.rest.line;
}

/* Fails with NOCK_INVALID_UTF8 and the line, unless the block is UTF-8. */
bool nock_text_check_encoding(const nock_text_block *block, nock_error *err);

/* Fails because the row that starts on this line is longer than the limit. */
bool nock_text_fail_long_row(const nock_text_reader *reader, int64_t line, nock_error *err);

static inline int64_t nock_text_longest_row(const nock_text_reader *reader) {
    return nock_min(NOCK_LONGEST_ROW, reader->limits.row_bytes);
}

/* Tells the user, after the input's name. It is for `start`, `settle` and `prepare`. An input that
 * is pooled has been opened before, so only its `prepare` is heard. */
void nock_text_notice(const nock_text_reader *reader, const char *format, ...) NOCK_PRINTF(2, 3);

/* nock_text_facts_explain(), if it is this reader that should tell the user. */
bool nock_text_explain(const nock_text_reader *reader, nock_text_facts facts, char *words,
                       size_t room);

/* After a value did not fit its column: puts the line and the column before the error, and behind
 * it, if the type was inferred, which rows decided and how to choose another. Returns false. */
bool nock_text_locate_misfit(const nock_text_reader *reader, int64_t line, const char *column,
                             bool is_inferred, nock_error *err);

/* Adds the findings of a reader whose columns are selected to `*pool`, which starts as NULL and is
 * for inputs of one format. Free it with the format's `free_findings` unless it is still NULL. */
static inline bool nock_text_reader_pool(const nock_text_reader *reader, void **pool,
                                         nock_error *err) {
    return !reader->findings || reader->format->merge(pool, reader->findings, err);
}

/* The methods, as stream/file_type.h describes them. */
nock_file_reader *nock_text_reader_open(const nock_text_format *format, nock_window *start,
                                        const nock_read_options *options, nock_text_hints hints,
                                        nock_error *err);
const nock_schema *nock_text_reader_select(nock_file_reader *file, const int64_t *columns,
                                           int64_t count, nock_error *err);
nock_stream *nock_text_reader_scan(nock_file_reader *file, nock_row_range *rows, nock_error *err);
bool nock_text_reader_count(nock_file_reader *file, nock_file_info *info, nock_error *err);
bool nock_text_reader_inspect(nock_file_reader *file, nock_file_info *info,
                              const nock_inspection *inspection, nock_error *err);
int64_t nock_text_reader_batch_length(nock_file_reader *file, int64_t i, nock_error *err);
nock_batch *nock_text_reader_batch(nock_file_reader *file, int64_t i, nock_error *err);
bool nock_text_reader_is_categorical(nock_file_reader *file, const nock_type *dictionary,
                                     nock_error *err);

#define NOCK_TEXT_READER_METHODS                                                                   \
    .methods = {.select = nock_text_reader_select,                                                 \
                .scan = nock_text_reader_scan,                                                     \
                .count = nock_text_reader_count,                                                   \
                .inspect = nock_text_reader_inspect,                                               \
                .batch_length = nock_text_reader_batch_length,                                     \
                .batch = nock_text_reader_batch,                                                   \
                .is_categorical = nock_text_reader_is_categorical},                                \
    .open = nock_text_reader_open

/* Tests set this, while no reader is open, to put the ends of blocks everywhere; 0 is the default.
 */
extern int64_t nock_text_block_size_for_tests;

#endif
