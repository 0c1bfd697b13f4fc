/* Turning a record batch message into a validated batch. */
#ifndef NOCK_IPC_WIRE_DECODER_H
#define NOCK_IPC_WIRE_DECODER_H

#include "base/threads.h"
#include "base/window.h"
#include "codec/codec.h"
#include "ipc/wire/message.h"
#include "ipc/wire/schema.h"
#include "stream/batch.h"

#include <nock/reader.h>

/* What all messages of one input share. */
typedef struct nock_decoder {
    nock_input *input;
    nock_dictionary_ids ids;
    bool big_endian, zero_copy;
    nock_validation validation;
    nock_limits limits;
    nock_task_group task_group;
    nock_codec_cache codecs;
    nock_window
        tail; /* if it has an allocation, a copy of the end of a file, which an append overwrites */
} nock_decoder;

/* Points `window` at the copy of the file's end if `offset` lies there. */
static inline void nock_decoder_prefer_tail(const nock_decoder *decoder, nock_window *window,
                                            int64_t offset) {
    if (!decoder->tail.allocation || offset < decoder->tail.start) return;
    nock_window_close(window);
    *window = decoder->tail;
    nock_owner_retain(&window->allocation->owner);
}

/* A place in the lists of a message header. */
typedef struct nock_list_counts {
    int64_t nodes, buffers, views;
    int64_t v4_bitmaps; /* V4 gives unions and runs a validity buffer too */
} nock_list_counts;

typedef struct nock_column_plan {
    nock_list_counts first, end;
} nock_column_plan;

/* Where the chosen columns are in every message, worked out once. */
typedef struct nock_plan {
    nock_schema *schema; /* of the chosen columns */
    nock_column_plan *columns;
    int64_t count;
    nock_list_counts total; /* of the stored columns */
    bool is_whole;          /* every stored column is chosen, in order */
    bool is_dictionary;
} nock_plan;

/* NULL `indices` choose every column. Free the plan even if this fails. */
bool nock_plan_init(nock_plan *plan, const nock_schema *stored, const int64_t *indices,
                    int64_t count, nock_error *err);
void nock_plan_free(nock_plan *plan);

/* One message on its way to being a batch. It starts zeroed and can be used again. */
typedef struct nock_decoding {

    nock_decoder *decoder;
    const nock_plan *plan;
    nock_message message;
    nock_extent keep;         /* the rows wanted */
    nock_vector dictionaries; /* a reference or NULL for each of the decoder's ids */

    nock_allocation *held;       /* the window's bytes */
    const uint8_t *body;         /* NULL if it is read from the input a buffer at a time */
    const nock_owner *lender;    /* set if arrays may point into the body */
    nock_vector variadic_before; /* the data buffers before each view node, and in all */
    int64_t weight;              /* the bytes of the chosen buffers, decompressed */
    bool is_split;               /* each column is a task, with an arena of its own */

    int64_t tasks;
    nock_batch *batch;

} nock_decoding;

/* Checks the header's lists against the plan and the body, and brings the body into view if it is
 * small or cannot be read later. Set `decoder`, `plan` and `message` first. */
bool nock_decoding_locate(nock_decoding *decoding, nock_window *window, nock_error *err);

/* The entries of a column in the message's list of buffers. */
nock_extent nock_decoding_buffers(const nock_decoding *decoding, int64_t column);

/* Adds up the sizes of some entries of that list, as stored and decompressed. */
bool nock_decoding_measure(const nock_decoding *decoding, nock_extent entries, int64_t *stored,
                           int64_t *raw, nock_error *err);

/* Locates and measures the message and counts its `tasks`. Set `keep` and `dictionaries` too. The
 * window is then free to move on. */
bool nock_decoding_prepare(nock_decoding *decoding, nock_window *window, nock_error *err);

/* Runs one of the tasks, on any thread. */
void nock_decoding_task(void *decoding, int64_t task, nock_error *err);

/* Takes the batch once every task has run, unless `err` is set, and clears the decoding. */
nock_batch *nock_decoding_finish(nock_decoding *decoding, nock_error *err);

/* Prepares, runs and finishes. */
nock_batch *nock_decode(nock_decoding *decoding, nock_window *window, nock_error *err);

/* Drops what the decoding holds of its message. */
void nock_decoding_clear(nock_decoding *decoding);
void nock_decoding_free(nock_decoding *decoding);

/* Loads and validates the columns [from, to) in `arena`, as children of the decoding's batch. */
bool nock_load_columns(const nock_decoding *decoding, int64_t from, int64_t to, nock_arena *arena,
                       nock_error *err);

/* Where a buffer's bytes are in the body, and what they come to. */
typedef struct nock_stored {
    int64_t offset, size, raw_size;
    bool is_framed;
} nock_stored;

bool nock_stored_unwrap(const nock_decoding *decoding, nock_stored *stored, nock_error *err);

static inline bool nock_stored_at(const nock_decoding *decoding, int64_t entry, nock_stored *stored,
                                  nock_error *err) {
    const nock_message *message = &decoding->message;
    const uint8_t *list = message->flat.data + message->buffers.at;
    int64_t offset = nock_load_int64(list, 2 * entry), size = nock_load_int64(list, 2 * entry + 1);
    *stored = (nock_stored){offset, size, size, false};
    if (!size) return true;
    if (NOCK_UNLIKELY(!nock_within(offset, size, message->body_size)))
        return nock_fail(
            err, NOCK_INVALID, "buffer %lld has %lld bytes from byte %lld on, in a body of %lld",
            (long long)entry, (long long)size, (long long)offset, (long long)message->body_size);
    return !message->is_compressed || nock_stored_unwrap(decoding, stored, err);
}

/* Turns buffer `i` of a big-endian array into little-endian, in place. */
void nock_swap_buffer(const nock_type *type, int i, uint8_t *data, int64_t size);

#endif
