/* The dictionaries that a writer has sent, and the dictionary messages that each batch needs first.
 *
 * In a file, or with `deltas`, the dictionaries of the batches are merged into one that only grows,
 * and new entries are sent as a delta. Otherwise a batch's dictionary replaces the one before. */
#ifndef NOCK_IPC_WRITE_SENT_DICTIONARIES_H
#define NOCK_IPC_WRITE_SENT_DICTIONARIES_H

#include "build/dictionary.h"
#include "ipc/write/sender.h"
#include "stream/batch.h"

/* The state of one dictionary id. */
typedef struct nock_sent_dictionary {
    const nock_type *type;
    nock_merger *merger;
    nock_array *sent;   /* the entries that a reader has; NULL before the first message */
    nock_vector blocks; /* in a file: the messages that the footer is to list */
    /* `blocks` do not give every entry, as when deltas were sent that the footer may not list. So
     * the whole dictionary must be written once more before the footer. */
    bool needs_copy;
    /* While a batch is prepared: it uses this dictionary; it replaces it; what is to be sent. */
    bool touched, restarted;
    nock_array *unsent;
    bool unsent_is_delta;
} nock_sent_dictionary;

/* Starts zeroed, but for the first five members. */
typedef struct nock_sent_dictionaries {
    nock_sender *sender;
    bool is_file, deltas, prunes;
    int64_t byte_limit;
    const nock_type *row; /* the columns, whose dictionary types carry the ids */
    nock_dictionary_ids ids;
    nock_sent_dictionary *slots;        /* in the order of `ids` */
    nock_sent_dictionary **inner_first; /* each before the dictionaries whose values use it */
} nock_sent_dictionaries;

bool nock_sent_init(nock_sent_dictionaries *self, const nock_type *row, nock_error *err);
void nock_sent_free(nock_sent_dictionaries *self);

/* Has a stream without deltas send each dictionary again, with the next batch. */
void nock_sent_forget(nock_sent_dictionaries *self);

/* Takes `values` as what an existing output has sent of a dictionary. */
bool nock_sent_resume(nock_sent_dictionary *each, const nock_array *values, nock_error *err);

/* Posts the dictionary messages that a batch needs, and returns its rows with indices to match. */
nock_array *nock_sent_update(nock_sent_dictionaries *self, const nock_batch *batch,
                             nock_error *err);

/* The state of a dictionary type of `row`. */
nock_sent_dictionary *nock_sent_find(nock_sent_dictionaries *self, const nock_type *type);

/* A reference to every entry sent so far, which may be none. In a file, dictionaries inside the
 * entries are whole too, so the indices are those that the file holds. It sends nothing. */
nock_array *nock_sent_whole(nock_sent_dictionaries *self, nock_sent_dictionary *each,
                            nock_error *err);

bool nock_sent_needs_copies(const nock_sent_dictionaries *self);

/* Writes every dictionary whole, and has the footer list only those messages. */
bool nock_sent_resend_all(nock_sent_dictionaries *self, nock_error *err);

/* Behind a file's end marker: writes the copies that are needed, and adds the blocks of all
 * dictionaries to `blocks`, for the footer. */
bool nock_sent_finish(nock_sent_dictionaries *self, nock_vector *blocks, nock_error *err);

#endif
