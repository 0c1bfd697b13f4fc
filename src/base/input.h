/* An open source. */
#ifndef NOCK_BASE_INPUT_H
#define NOCK_BASE_INPUT_H

#include "base/feed.h"

#include <nock/io.h>

typedef struct nock_input {
    char *name;         /* NULL if it has none */
    int64_t size;       /* -1 while it can only be read in order */
    nock_owner *keeper; /* keeps the source alive, if it has a release or a mapping */
    bool is_path;       /* the name is the path that was opened */
    bool may_change;    /* it is a file that other programs can write to */
    bool is_pipe, is_socket;

    /* The first `memory_size` bytes, if they are in memory or mapped. See them through a window. */
    const uint8_t *memory;
    int64_t memory_size;
    bool wants_mapping;
    bool lends; /* arrays may point into `memory` while they hold the keeper */

    int fd; /* or -1 */
    bool owns_fd;
    int64_t base; /* where offset 0 lies in `fd` */
    /* NULL, or a copy of the bytes from `tail_start` on, read in their place */
    nock_allocation *tail;
    int64_t tail_start;

    nock_read_at_fn *read_at; /* in place of `fd`; it may not be called from a task */
    void *context;            /* of either callback */

    /* The rest is for a source that is read in order. */
    nock_read_fn *read;
    bool (*rewind)(void *context, nock_error *err);    /* starts `read` again; may be NULL */
    bool (*is_ready)(void *context, int milliseconds); /* for `read`; may be NULL */
    nock_feed *feed; /* has the bytes in place of `read`, and counts them in place of `received` */
    int64_t received;
    bool drained;
    int spool; /* a temporary file that gets all that is received, or -1 */
    int64_t spool_start;
} nock_input;

/* A kind of source that is not public. Its context is a feed, which must outlive the input. */
enum { NOCK_IO_FEED = 100 };

static inline nock_source nock_source_of_feed(nock_feed *feed) {
    return (nock_source){.kind = (nock_io_kind)NOCK_IO_FEED, .context = feed};
}

/* Errors here do not name the input; nock_input_blame() adds that. Close it even if this fails. */
bool nock_input_open(nock_input *input, nock_source source, nock_error *err);
void nock_input_close(nock_input *input);
bool nock_input_blame(const nock_input *input, nock_error *err);

/* Maps the first `size` bytes, if the source asked for a mapping and can have one. Opening leaves
 * this to the file type, which knows what bytes no writer will truncate away. Call it once, before
 * the input is shared. Windows that are already open go on showing copies until they are closed. */
bool nock_input_map(nock_input *input, int64_t size, nock_error *err);

/* Reads exactly `size` bytes of a file. Several threads may do so at once, but see `read_at`. */
bool nock_input_read(const nock_input *input, void *buffer, int64_t size, int64_t offset,
                     nock_error *err);

/* The same, with fewer bytes only where the file ends. It returns how many, 0 on an error. */
int64_t nock_input_read_some(const nock_input *input, void *buffer, int64_t size, int64_t offset,
                             nock_error *err);

/* Waits for the next bytes of a source that is read in order. Returns how many came, which is 0
 * only once it is closed, or on an error. */
int64_t nock_input_receive(nock_input *input, void *buffer, int64_t size, nock_error *err);

/* Waits up to that long, and returns whether nock_input_receive() is then likely to return at once.
 * Nothing is known of a user's callback, so that is never ready. */
bool nock_input_is_ready(const nock_input *input, int milliseconds);

static inline bool nock_input_can_rewind(const nock_input *input) {
    return input->size >= 0 || input->rewind;
}

/* Lets such an input be read from its first byte again, through a new window. */
bool nock_input_rewind(nock_input *input, nock_error *err);

/* Starts to copy a source that is read in order to a temporary file, beginning with the last `size`
 * bytes that were received. */
bool nock_input_start_spool(nock_input *input, const void *bytes, int64_t size, nock_error *err);

/* Makes the temporary file the input, which is then seekable and ends with what was received. */
void nock_input_finish_spool(nock_input *input);

/* Takes over a copy of a file's bytes [start, end), which are from then on the last of the input,
 * whatever a writer does to the file. The first lies `start % 8` bytes into the allocation. */
void nock_input_keep_tail(nock_input *input, nock_allocation *tail, int64_t start, int64_t end);

/* The byte at `offset` in that copy. Its address is aligned to 8 as its offset is. */
static inline const uint8_t *nock_input_tail_at(const nock_input *input, int64_t offset) {
    return input->tail->data + (offset - (input->tail_start & -8));
}

/* Looks again at the size of a file. */
bool nock_input_refresh(nock_input *input, nock_error *err);

/* Leaves the caller's descriptor at `offset`, if it can seek. */
void nock_input_leave_at(const nock_input *input, int64_t offset);

/* Whether the sink is a path or descriptor of the input's own file. */
bool nock_input_is(const nock_input *input, nock_sink sink);

#endif
