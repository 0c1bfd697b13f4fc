/* What a reader of the output knows of each dictionary, and the messages that keep it current. */
#ifndef NOCK_IPC_WRITE_SENT_DICTIONARIES_H
#define NOCK_IPC_WRITE_SENT_DICTIONARIES_H

#include "build/dictionary.h"
#include "ipc/write/sender.h"
#include "stream/batch.h"

typedef struct nock_sent_dictionary {
    const nock_type *type;
    nock_merger *merger;
    nock_array *sent;        /* NULL before the first message */
    nock_vector blocks;      /* of its messages, in a file */
    bool needs_copy;         /* its messages are not, or not all, for the footer to list */
    bool touched, restarted; /* by the present batch */
    nock_array *news;        /* the values that the present batch makes it send */
    bool news_is_delta;
} nock_sent_dictionary;

/* Starts zeroed, but for the first five members. */
typedef struct nock_sent_dictionaries {
    nock_sender *sender;
    bool is_file, deltas, prunes;
    int64_t byte_limit;
    const nock_type *row; /* the columns, whose dictionary types carry the ids */
    nock_dictionary_ids ids;
    nock_sent_dictionary *slots;
    nock_sent_dictionary **inner_first;
} nock_sent_dictionaries;

bool nock_sent_init(nock_sent_dictionaries *self, const nock_type *row, nock_error *err);
void nock_sent_free(nock_sent_dictionaries *self);

/* Takes `values` as what an existing output has sent of a dictionary. */
bool nock_sent_resume(nock_sent_dictionary *slot, const nock_array *values, nock_error *err);

/* Posts the dictionary messages that a batch needs, and returns its rows with indices to match. */
nock_array *nock_sent_update(nock_sent_dictionaries *self, const nock_batch *batch,
                             nock_error *err);

/* Behind a file's end marker: writes a complete copy of each dictionary that has changed, and adds
 * the blocks for the footer to `blocks`. */
bool nock_sent_conclude(nock_sent_dictionaries *self, nock_vector *blocks, nock_error *err);

#endif
