/* The inside of a reader: what is the same for every file type. */
#ifndef NOCK_FILE_READER_H
#define NOCK_FILE_READER_H

#include "stream/converter.h"
#include "stream/file_type.h"

struct nock_reader {
    const nock_reader_methods *methods;
    nock_file_reader *file;
    const nock_schema *chosen; /* the columns that are read, as they are stored */
    nock_schema *schema;       /* the same, as the types that they are delivered as */
    nock_converter *converter; /* NULL if no type changes */
    nock_row_range rows;
};

/* Whether the source is the path of a folder, which nock_read_all() takes for its files. */
bool nock_source_is_folder(nock_source source);

#endif
