/* The inside of a reader: what is the same for every file type. */
#ifndef NOCK_FILE_READER_H
#define NOCK_FILE_READER_H

#include "file/reading_partition.h"
#include "file/text_pool.h"
#include "stream/converter.h"
#include "stream/file_type.h"
#include "stream/where.h"

/* A batch of the file gets the partition's columns, and goes through the flattening, the converter
 * and the filter, in that order. */
struct nock_reader {
    const nock_file_type *type;
    const nock_reader_methods *methods;
    nock_file_reader *file;
    nock_partition *partition;  /* NULL unless it is one of the inputs of a partitioned folder */
    nock_reshaping *flattening; /* NULL unless fields of structs are read as columns */
    nock_schema *chosen;        /* the columns that are asked for, as they are stored */
    nock_schema *read;          /* those and any that only the condition needs */
    nock_schema *schema;        /* the same, as the types that they are read as */
    nock_converter *converter;  /* NULL if no type changes */
    nock_row_filter *filter;    /* NULL if every row is kept */
    nock_row_range rows;
};

/* Whether the source is the path of a folder, which nock_read_all() takes for its files. */
bool nock_source_is_folder(nock_source source);

/* Whether the source is a file of text with neither columns nor rows, as jobs leave for a part
 * that got no rows. */
bool nock_source_is_blank(nock_source source, const nock_read_options *options);

/* Opens one of several inputs, which is of no use before nock_reader_choose(). `pool` is NULL, or
 * has the findings of this input. */
nock_reader *nock_reader_open_part(nock_source source, const nock_read_options *options,
                                   const nock_text_pool *pool, nock_error *err);

/* Sets the columns and their types. It reads those that `condition` needs, which may be NULL, but
 * leaves filtering to the caller. With `may_lack`, names that lead nowhere in this input are passed
 * over. `skipped` is NULL, or names columns to leave out where the options ask for all. */
bool nock_reader_choose(nock_reader *reader, const nock_read_options *options,
                        const nock_condition *condition, bool may_lack, const char *const *skipped,
                        nock_error *err);

/* As nock_reader_stream(), but always with the reader's own schema. `later` is NULL, or a filter
 * that the caller will put the rows through, so that some which fail it may be left out. */
nock_stream *nock_reader_stream_part(nock_reader *reader, nock_row_range rows,
                                     const nock_row_filter *later, nock_error *err);

#endif
