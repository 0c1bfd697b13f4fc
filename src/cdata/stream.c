/* The C Stream Interface, both ways. */
#include "cdata/cdata.h"

#include <errno.h>

/* On import, any other errno value becomes NOCK_IO. */
static const int error_numbers[] = {
    [NOCK_MISUSE] = EINVAL,      [NOCK_INVALID] = EINVAL,  [NOCK_TRUNCATED] = EINVAL,
    [NOCK_UNSUPPORTED] = ENOSYS, [NOCK_LIMIT] = EOVERFLOW, [NOCK_IO] = EIO,
    [NOCK_NO_MEMORY] = ENOMEM,
};

/* The error sticks, so that a batch that failed to export is never skipped. */
typedef struct producer {
    nock_stream *stream;
    nock_error err;
} producer;

static int error_number(const nock_error *err) {
    return err->code == NOCK_IO && err->os_error ? err->os_error : error_numbers[err->code];
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *out) {
    producer *p = self->private_data;
    nock_schema_export(nock_stream_schema(p->stream), out, &p->err);
    return error_number(&p->err);
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *out) {
    producer *p = self->private_data;
    nock_batch *batch = nock_stream_next(p->stream, &p->err);
    *out = (struct ArrowArray){0};
    if (batch) nock_batch_export(batch, out, &p->err);
    nock_batch_release(batch);
    return error_number(&p->err);
}

static const char *get_last_error(struct ArrowArrayStream *self) {
    const producer *p = self->private_data;
    return p->err.code ? p->err.message : NULL;
}

static void release_producer(struct ArrowArrayStream *self) {
    producer *p = self->private_data;
    nock_stream_release(p->stream);
    nock_free(p);
    self->release = NULL;
}

bool nock_stream_export(nock_stream *stream, struct ArrowArrayStream *out, nock_error *err) {
    if (!stream || !out) nock_fail(err, NOCK_MISUSE, "export needs a stream and a struct to fill");
    producer *p = out ? nock_alloc(sizeof *p, err) : NULL;
    if (!p) {
        nock_stream_release(stream);
        if (out) *out = (struct ArrowArrayStream){0};
        return false;
    }
    *p = (producer){.stream = stream};
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_producer, p};
    return true;
}

typedef struct consumer {
    struct ArrowArrayStream source;
    nock_schema *schema;
    nock_validation validation;
    int64_t count;
    /* Batches often share a dictionary, or the children of a list that they are slices of. Keeping
     * the last one alive makes equal addresses mean equal bytes, which are valid already. */
    nock_batch *last;
    const struct ArrowArray *last_struct;
} consumer;

static void fail_as_producer(struct ArrowArrayStream *source, int number, nock_error *err) {
    const char *message = source->get_last_error ? source->get_last_error(source) : NULL;
    if (!message) {
        nock_fail_os(err, number, "the stream's producer failed");
        return;
    }
    nock_code code = NOCK_INVALID;
    while (code < NOCK_NO_MEMORY && error_numbers[code] != number) code++;
    if (error_numbers[code] != number) code = NOCK_IO;
    nock_fail(err, code, "%s", message);
    if (code == NOCK_IO) err->os_error = number;
}

static nock_batch *next_batch(void *context, nock_error *err) {
    consumer *c = context;
    struct ArrowArray array = {0};
    nock_batch *batch = NULL;
    int number = c->source.get_next(&c->source, &array);
    if (number) {
        fail_as_producer(&c->source, number, err);
    } else if (array.release) {
        batch = nock_batch_import_after(&array, c->schema, c->validation, &c->last_struct, err);
        if (!batch) nock_error_prefix(err, "batch %lld", (long long)c->count);
    }
    c->count++;
    nock_batch_release(c->last);
    c->last = c->schema->type->depth > 1 ? nock_batch_retain(batch) : NULL;
    if (!c->last) c->last_struct = NULL;
    return batch;
}

static void release_source(struct ArrowArrayStream *source) {
    if (!source || !source->release) return;
    source->release(source);
    source->release = NULL;
}

static void release_consumer(void *context) {
    consumer *c = context;
    nock_batch_release(c->last);
    nock_schema_release(c->schema);
    release_source(&c->source);
    nock_free(c);
}

/* A stream that nock exported comes back as it was, with its batches' metadata. */
static nock_stream *take_back(struct ArrowArrayStream *in) {
    producer *p = in->private_data;
    if (in->release != release_producer || in->get_next != get_next || p->err.code) return NULL;
    nock_stream *stream = p->stream;
    p->stream = NULL;
    release_producer(in);
    return stream;
}

nock_stream *nock_stream_import(struct ArrowArrayStream *in, const nock_import_options *options,
                                nock_error *err) {
    nock_validation validation = options ? options->validation : NOCK_VALIDATE_FULL;
    if (!in || !in->release || !in->get_schema || !in->get_next)
        nock_fail(err, NOCK_MISUSE, "the ArrowArrayStream is missing or was released");
    if (!in) return NULL;
    nock_stream *own = err->code || validation == NOCK_VALIDATE_STRICT ? NULL : take_back(in);
    if (own) return own;
    consumer *c = nock_alloc(sizeof *c, err);
    if (!c) {
        release_source(in);
        return NULL;
    }
    *c = (consumer){.source = *in, .validation = validation};
    in->release = NULL;
    struct ArrowSchema schema = {0};
    int number = c->source.get_schema(&c->source, &schema);
    if (number)
        fail_as_producer(&c->source, number, err);
    else
        c->schema = nock_schema_import(&schema, err);
    return nock_stream_create(c->schema, next_batch, release_consumer, c, err);
}
