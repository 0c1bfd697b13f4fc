/* Looking for messages in a seekable input that may be damaged. Only a failure of the system sets
 * the error; finding no message does not. */
#ifndef NOCK_IPC_REPAIR_PROBE_H
#define NOCK_IPC_REPAIR_PROBE_H

#include "ipc/read/reader.h"
#include "ipc/wire/unfinished.h"

typedef struct nock_probe {
    nock_ipc_reader *reader; /* whose schema, once it has one, tells its messages from others */
    nock_window window;
    int64_t size;
    int64_t effort;   /* left for parsing what only looks like a message, to keep the time linear */
    nock_error cause; /* of the last look that found none */
} nock_probe;

nock_probe nock_probe_on(nock_ipc_reader *reader);

/* Whether a whole message, a full end marker or the magic of a file stands at `offset`. */
bool nock_probe_at(nock_probe *probe, int64_t offset, nock_message *message, nock_error *err);

/* Whether a schema message is, or now becomes, that of the reader. */
bool nock_probe_schema(nock_probe *probe, const nock_message *message, nock_error *err);

/* Where the first file or stream starts in [from, to), or with `any` the first batch or dictionary
 * too; `to` if none does. */
int64_t nock_probe_search(nock_probe *probe, int64_t from, int64_t to, bool any, nock_error *err);

/* Whether the last look found a header that adds up, before a body that the input's end cuts short.
 */
bool nock_probe_is_cut_short(const nock_probe *probe, const nock_message *message);

/* Whether a file or stream of the reader's schema starts at `offset`. */
bool nock_probe_starts_part(nock_probe *probe, int64_t offset, nock_error *err);

/* Whether zeros seem to have taken the place of the end of a message. With a checksum this is
 * exact. Otherwise it is so if zeros follow a message whose values are zero for their last 16
 * bytes, or from the start of a disk's sector on, which those of a whole message can be too. */
bool nock_probe_is_torn(nock_probe *probe, int64_t offset, nock_error *err);

/* Whether the input ends with the record of an unfinished file or stream that starts at `start`. If
 * not, `*record` is zeroed. */
bool nock_probe_last_record(nock_probe *probe, int64_t start, bool is_file, nock_unfinished *record,
                            nock_error *err);

/* Where the file or stream at `start` ends if it is unfinished, and else `from`, which is behind
 * its end marker. More may follow it. */
int64_t nock_probe_skip_room(nock_probe *probe, int64_t start, bool is_file, int64_t from,
                             nock_error *err);

#endif
