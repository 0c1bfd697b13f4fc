/* Joining inputs end to end: the schema that they have together, and the stream of their rows. */
#ifndef NOCK_STREAM_CHAIN_H
#define NOCK_STREAM_CHAIN_H

#include "base/vector.h"
#include "build/survey.h"
#include "stream/adapters.h"
#include "type/common.h"

#include <nock/cast.h>

/* The schemas of some inputs, joined one by one. Starts zeroed, but for the options. */
typedef struct nock_joining {
    nock_chain_options options;
    nock_schema *schema;
    nock_common common;   /* empty as long as all columns are equal */
    nock_vector left_out; /* keys, each ended by NUL */
} nock_joining;

bool nock_joining_add(nock_joining *joining, const nock_schema *schema, nock_error *err);

/* Fails if the rows of `schema` do not fit the joined one, or make it untrue, as it has been
 * promised to a consumer. `is_joined` says that the same input was added before. */
bool nock_joining_check(const nock_joining *joining, const nock_schema *schema, bool is_joined,
                        nock_error *err);

/* Tells the options' callback of each key that was left out. */
void nock_joining_report(const nock_joining *joining);

void nock_joining_free(nock_joining *joining);

/* The first member of the state of a chain's inputs. */
typedef struct nock_chain {
    /* Lends the next input, or gives NULL after the last. It sets `name`, and has put the input
     * through nock_chain_fit(). */
    nock_stream *(*advance)(struct nock_chain *chain, nock_error *err);
    void (*release)(struct nock_chain *chain);
    const char *name;    /* of the current input; it lasts as long as the chain */
    bool keeps_metadata; /* the consumer does, so it must be true of every glued part */
    nock_cast_options cast;
    nock_survey *survey; /* of the inputs' dictionaries; may be NULL */
    nock_stream *current, *output;
    int64_t rows;       /* delivered so far */
    nock_supply supply; /* whose `input` and `footer` the inputs keep */
} nock_chain;

/* The rows of all inputs under `schema`. On failure the chain is released. */
nock_stream *nock_chain_start(nock_chain *chain, const nock_schema *schema, nock_error *err);

/* Takes over an input, and gives its rows with the columns of the chain. */
nock_stream *nock_chain_fit(const nock_chain *chain, nock_stream *input, nock_error *err);

#endif
