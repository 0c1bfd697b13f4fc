/* A chunked column in the PyCapsule protocol is a stream of bare arrays, whereas nock's streams
 * hold batches. This file turns each into the other. */
#include "binding.h"

#include <errno.h>
#include <stdlib.h>

/* Export */

typedef struct exported {
    nock_stream *batches;
    nock_error err;
} exported;

static int exported_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    exported *self = stream->private_data;
    const nock_field *field = nock_schema_field(nock_stream_schema(self->batches), 0);
    return nock_field_export(field, out, &self->err) ? 0 : EINVAL;
}

static int exported_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    exported *self = stream->private_data;
    nock_batch *batch = nock_stream_next(self->batches, &self->err);
    out->release = NULL;
    if (batch) nock_array_export(nock_batch_column(batch, 0), out, &self->err);
    nock_batch_release(batch);
    return self->err.code ? EINVAL : 0;
}

static const char *exported_error(struct ArrowArrayStream *stream) {
    return ((exported *)stream->private_data)->err.message;
}

static void exported_release(struct ArrowArrayStream *stream) {
    nock_stream_release(((exported *)stream->private_data)->batches);
    free(stream->private_data);
    stream->release = NULL;
}

bool nock_py_export_chunks(nock_stream *batches, struct ArrowArrayStream *out, nock_error *err) {
    exported *self = calloc(1, sizeof *self);
    if (!self) {
        nock_stream_release(batches);
        return nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    }
    self->batches = batches;
    *out = (struct ArrowArrayStream){exported_schema, exported_next, exported_error,
                                     exported_release, self};
    return true;
}

/* Import. Each chunk becomes the only child of a struct, so that nock_stream_import() does the rest
 * and validates a dictionary that the chunks share only once. */

typedef struct only_field {
    struct ArrowSchema field, *children[1];
} only_field;

typedef struct only_column {
    struct ArrowArray column, *children[1];
    const void *buffers[1];
} only_column;

static void release_schema(struct ArrowSchema *schema) {
    only_field *self = schema->private_data;
    if (self->field.release) self->field.release(&self->field);
    free(self);
    schema->release = NULL;
}

static void release_batch(struct ArrowArray *batch) {
    only_column *self = batch->private_data;
    if (self->column.release) self->column.release(&self->column);
    free(self);
    batch->release = NULL;
}

static int imported_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    struct ArrowArrayStream *chunks = stream->private_data;
    only_field *self = calloc(1, sizeof *self);
    int status = self ? chunks->get_schema(chunks, &self->field) : ENOMEM;
    if (status) {
        free(self);
        return status;
    }
    self->children[0] = &self->field;
    *out = (struct ArrowSchema){.format = "+s",
                                .n_children = 1,
                                .children = self->children,
                                .release = release_schema,
                                .private_data = self};
    return 0;
}

static int imported_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct ArrowArrayStream *chunks = stream->private_data;
    only_column *self = calloc(1, sizeof *self);
    int status = self ? chunks->get_next(chunks, &self->column) : ENOMEM;
    out->release = NULL;
    if (status || !self->column.release) {
        free(self);
        return status;
    }
    self->children[0] = &self->column;
    *out = (struct ArrowArray){.length = self->column.length,
                               .n_buffers = 1,
                               .buffers = self->buffers,
                               .n_children = 1,
                               .children = self->children,
                               .release = release_batch,
                               .private_data = self};
    return 0;
}

static const char *imported_error(struct ArrowArrayStream *stream) {
    struct ArrowArrayStream *chunks = stream->private_data;
    return chunks->get_last_error ? chunks->get_last_error(chunks) : NULL;
}

static void imported_release(struct ArrowArrayStream *stream) {
    struct ArrowArrayStream *chunks = stream->private_data;
    chunks->release(chunks);
    free(chunks);
    stream->release = NULL;
}

bool nock_py_chunks_to_batches(struct ArrowArrayStream *stream, nock_error *err) {
    struct ArrowArrayStream *chunks = malloc(sizeof *chunks);
    if (!chunks) {
        stream->release(stream);
        return nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    }
    *chunks = *stream;
    *stream = (struct ArrowArrayStream){imported_schema, imported_next, imported_error,
                                        imported_release, chunks};
    return true;
}
