/* The inside of a format. */
#ifndef NOCK_FILE_FORMAT_H
#define NOCK_FILE_FORMAT_H

#include "compute/simple.h"

#include <nock/format.h>

typedef struct nock_format_column {
    nock_field field;      /* owns its type; its name lies in the stored schema */
    void *metadata_memory; /* set once the metadata has been replaced */
    nock_type *simple;     /* found at once, while the input can be asked for categoricals */
    bool chosen;           /* the user chose the type, here or in the reader's options */
    char *choice;          /* the text of that choice, which simple types interpret anew */
} nock_format_column;

struct nock_format {
    nock_framing framing;
    nock_compression compression;
    int64_t batch_rows, batch_count, row_count;
    bool simple;
    nock_schema *stored;
    nock_metadata metadata;
    void *metadata_memory;
    nock_format_column columns[];
};

/* A format whose columns read as stored. */
nock_format *nock_format_new(const nock_schema *stored, nock_categories categories,
                             nock_error *err);

static inline nock_choosing nock_format_choosing(const nock_format *format, int64_t i) {
    return (nock_choosing){format->stored->type->fields[i].type,
                           format->simple ? format->columns[i].simple : NULL};
}

#endif
