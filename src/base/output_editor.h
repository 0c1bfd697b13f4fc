/* Changing what an output has already written, for a second pass. That works for memory and for
 * regular files. Offsets count as the output's `position` does, and memory use is constant. */
#ifndef NOCK_BASE_OUTPUT_EDITOR_H
#define NOCK_BASE_OUTPUT_EDITOR_H

#include "base/output.h"

typedef struct nock_output_editor {
    nock_output *output;
    int fd;          /* -1 for memory */
    int64_t origin;  /* where the output starts in its file */
    bool ends_file;  /* the file holds nothing behind the output */
    uint8_t *buffer; /* for moving bytes in a file */
} nock_output_editor;

/* Returns false, with no error, if the output cannot be edited. `signature` is what the output
 * starts with, by which it is found in a file that a caller's descriptor may share with other
 * bytes. Nothing else may be written until the editor is closed. */
bool nock_output_editor_open(nock_output_editor *editor, nock_output *output, nock_bytes signature,
                             nock_error *err);

/* As memmove(). The bytes may go beyond the present end. */
bool nock_output_editor_move(nock_output_editor *editor, int64_t to, int64_t from, int64_t size,
                             nock_error *err);

bool nock_output_editor_write(nock_output_editor *editor, int64_t to, const void *bytes,
                              int64_t size, nock_error *err);

/* Makes the output `size` bytes long, so that writing goes on there. Call it even after an error.
 */
bool nock_output_editor_close(nock_output_editor *editor, int64_t size, nock_error *err);

#endif
