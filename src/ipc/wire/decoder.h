/* Turning a record batch message, given as bytes in memory, into a validated batch.
 *
 * Fill in a nock_decoding, then call nock_decoding_check(), nock_decoding_start(),
 * nock_decoding_task() for each task, and nock_decoding_finish(). A caller that does not have the
 * whole body in memory supplies it a column at a time instead; see loader.h. */
#ifndef NOCK_IPC_WIRE_DECODER_H
#define NOCK_IPC_WIRE_DECODER_H

#include "base/threads.h"
#include "codec/codec.h"
#include "ipc/wire/message.h"
#include "ipc/wire/plan.h"
#include "ipc/wire/schema.h"
#include "stream/batch.h"

#include <nock/reader.h>

/* What all messages of one input share. */
typedef struct nock_decoder {
    nock_dictionary_ids ids;
    bool big_endian, zero_copy;
    nock_validation validation;
    nock_limits limits;
    nock_task_group task_group;
    nock_codec_cache codecs;
} nock_decoder;

/* The decoding of one message. It starts zeroed, and can be used again for the next. */
typedef struct nock_decoding {
    /* Set by the caller. */
    nock_decoder *decoder;
    const nock_plan *plan;
    nock_message message;
    nock_extent keep;         /* the rows wanted */
    nock_vector dictionaries; /* a reference or NULL for each of the decoder's ids */
    const uint8_t *body;      /* NULL if the body is not in memory */
    const nock_owner *lender; /* if it is set, arrays may hold it and point into the body */
    const nock_owner *holder; /* NULL, or a reference that keeps the header and body alive */
    /* Only for a compressed body that is not in memory: by entry of the list of buffers, the int64
     * length prefix of each buffer that is measured or loaded. */
    nock_vector prefixes;
    /* Only for a body that was fetched in parts ahead of the tasks: which, and their bytes. */
    nock_vector ranges;
    nock_allocation *fetched;

    /* Set by nock_decoding_check(): the data buffers before each view node, and their total. */
    nock_vector variadic_before;

    /* Set by nock_decoding_start(). */
    int64_t raw_bytes; /* of the chosen buffers, decompressed */
    bool is_split;     /* each column is a task, with an arena of its own */
    int64_t tasks;
    nock_batch *batch;
} nock_decoding;

/* Checks the header's lists of nodes and buffers against the plan. It does not use the body. */
bool nock_decoding_check(nock_decoding *decoding, nock_error *err);

/* Holds the chosen buffers to the limits, allocates the batch and sets `tasks`. */
bool nock_decoding_start(nock_decoding *decoding, nock_error *err);

/* Runs one of the tasks, on any thread. The body must be in memory. */
void nock_decoding_task(nock_decoding *decoding, int64_t task, nock_error *err);

/* Takes the batch once every task has run, unless `err` is set, and clears the decoding. */
nock_batch *nock_decoding_finish(nock_decoding *decoding, nock_error *err);

void nock_decoding_free(nock_decoding *decoding);

/* The columns that a task loads, and the arena that they go into. */
typedef struct nock_column_task {
    nock_extent columns;
    nock_arena *arena;
} nock_column_task;

/* What nock_decoding_task() does before and after it loads the columns. End a task even if it
 * failed to begin. */
nock_column_task nock_decoding_begin_task(nock_decoding *decoding, int64_t task, nock_error *err);
void nock_decoding_end_task(nock_decoding *decoding, nock_column_task task, const nock_error *err);

enum {
    NOCK_SMALL_BATCH = 256 << 10, /* bytes that are decoded as one task, in one arena */
    NOCK_SMALL_COLUMN = 2 << 10   /* the same for any number of columns of this size */
};

static inline bool nock_batch_is_small(const nock_plan *plan, int64_t bytes) {
    return bytes <= NOCK_SMALL_BATCH || bytes <= plan->count * NOCK_SMALL_COLUMN;
}

/* The entries of a column in the header's list of buffers. */
nock_extent nock_decoding_buffers(const nock_decoding *decoding, int64_t column);

/* How many data buffers view node number `view` of the message has. */
static inline int64_t nock_decoding_variadic(const nock_decoding *decoding, int64_t view) {
    const int64_t *before = NOCK_ITEMS(int64_t, decoding->variadic_before);
    return before[view + 1] - before[view];
}

/* Adds the sizes of some buffers, as stored and decompressed, to `*stored` and `*raw`. */
bool nock_decoding_measure(const nock_decoding *decoding, nock_extent entries, int64_t *stored,
                           int64_t *raw, nock_error *err);

/* Where a buffer's bytes are in the body, and their size once decompressed. */
typedef struct nock_stored {
    int64_t offset, size, raw_size;
    bool is_framed; /* the bytes are codec frames */
} nock_stored;

/* Entry `entry` of the header's list of buffers, checked against the size of the body. In a
 * compressed message it still includes the length prefix. */
static inline bool nock_stored_as_listed(const nock_message *message, int64_t entry,
                                         nock_stored *stored, nock_error *err) {
    const uint8_t *list = message->flat.data + message->buffers.at;
    int64_t offset = nock_load_int64(list, 2 * entry), size = nock_load_int64(list, 2 * entry + 1);
    *stored = (nock_stored){offset, size, size, false};
    return NOCK_LIKELY(!size || nock_within(offset, size, message->body_size)) ||
           nock_fail(
               err, NOCK_INVALID, "buffer %lld has %lld bytes from byte %lld on, in a body of %lld",
               (long long)entry, (long long)size, (long long)offset, (long long)message->body_size);
}

bool nock_stored_apply_prefix(const nock_decoding *decoding, int64_t entry, nock_stored *stored,
                              nock_error *err);

/* The same entry without its length prefix. */
static inline bool nock_stored_at(const nock_decoding *decoding, int64_t entry, nock_stored *stored,
                                  nock_error *err) {
    return nock_stored_as_listed(&decoding->message, entry, stored, err) &&
           (!decoding->message.is_compressed || !stored->size ||
            nock_stored_apply_prefix(decoding, entry, stored, err));
}

#endif
