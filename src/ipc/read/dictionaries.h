/* The dictionaries of an input. Their messages are noted as they go by, and decoded when a batch
 * needs them, so those of columns and batches that are not asked for are never read. */
#ifndef NOCK_IPC_READ_DICTIONARIES_H
#define NOCK_IPC_READ_DICTIONARIES_H

#include "ipc/read/body.h"

typedef struct nock_dictionaries {
    nock_decoder *decoder;
    nock_input *input;
    const nock_schema *stored;
    /* Without it, only the latest state of each dictionary can be asked for, and memory does not
     * grow with the number of messages that have been decoded or replaced. */
    bool keeps_history;
    struct nock_dictionary *slots; /* one for each of the decoder's ids */
    /* A group is dictionary messages with nothing between them. These are the ordinal of the latest
     * group's first message, the group's end in the input, and the slots that it changes. */
    int64_t group_start, group_end;
    nock_vector group_slots;
} nock_dictionaries;

/* Free it even if this fails. */
bool nock_dictionaries_init(nock_dictionaries *store, nock_decoder *decoder, nock_input *input,
                            const nock_schema *stored, bool keeps_history, nock_error *err);
void nock_dictionaries_free(nock_dictionaries *store);

/* Notes the input's dictionary message number `ordinal`, and returns its slot or -1. A file may not
 * replace a dictionary. */
int64_t nock_dictionaries_note(nock_dictionaries *store, const nock_message *message,
                               int64_t ordinal, bool in_file, nock_error *err);

/* Puts the column, and the dictionary message at `offset`, before an error that is set. */
void nock_dictionaries_blame(const nock_dictionaries *store, int64_t id, int64_t offset,
                             nock_error *err);

/* Keeps the message that was just noted for slot `index`, so that it can be decoded after an input
 * that is read in order has moved on. */
bool nock_dictionaries_hold(nock_dictionaries *store, int64_t index, nock_message *message,
                            nock_window *window, nock_error *err);

/* A reference to the dictionary that the messages numbered [from, to) add up to; an empty one if
 * none of them is for slot `index`. Those that are not held are read through `window`, which may
 * be NULL. */
nock_array *nock_dictionaries_get(nock_dictionaries *store, int64_t index, int64_t from, int64_t to,
                                  nock_window *window, nock_error *err);

/* Gives a decoding the dictionaries that its plan's columns and its message need. */
bool nock_dictionaries_supply(nock_dictionaries *store, nock_decoding *decoding, nock_error *err);

/* Sets `used[slot]` for each dictionary in the type, at any depth. */
void nock_dictionaries_used(const nock_dictionary_ids *ids, const nock_type *type, bool *used);

/* The last state of a dictionary, if each of its states begins with the one before; else NULL. */
nock_array *nock_dictionaries_if_growing(nock_dictionaries *store, int64_t index, nock_error *err);

#endif
