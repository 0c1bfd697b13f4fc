/* Getting the blocks of an input: cutting them from its bytes, or reading again those that an index
 * has. It is for the caller's thread. */
#ifndef NOCK_TEXT_READ_BLOCKS_H
#define NOCK_TEXT_READ_BLOCKS_H

#include "base/pipeline.h"
#include "text/read/reader.h"

typedef struct nock_text_cutter {
    nock_text_reader *reader;
    nock_window *window, own_window;
    nock_text_place place; /* of the next block that is cut */
    /* It gives the rows that a pipe has brought, and does not wait for a whole block of them. */
    bool is_eager;
} nock_text_cutter;

/* An input that is read in order has one cutter at a time. Close it even if this fails. */
bool nock_text_cutter_open(nock_text_cutter *cutter, nock_text_reader *reader,
                           nock_text_place place, nock_error *err);
void nock_text_cutter_close(nock_text_cutter *cutter);

/* The next block, unless the place is the end. Release its allocation. */
bool nock_text_cut(nock_text_cutter *cutter, nock_text_block *block, nock_error *err);

/* Whether an eager cutter would have to wait for its input. */
bool nock_text_cutter_would_wait(const nock_text_cutter *cutter);

/* Gives a copy of a block of an index its text, and a reference to its allocation. */
bool nock_text_fetch(nock_text_cutter *cutter, nock_text_block *block, nock_error *err);

static inline nock_text_block *nock_text_index_blocks(const nock_text_index *index) {
    return NOCK_ITEMS(nock_text_block, index->blocks);
}

static inline int64_t nock_text_index_count(const nock_text_index *index) {
    return NOCK_ITEM_COUNT(nock_text_block, index->blocks);
}

/* Appends a block, with a reference to its text or without the text. */
bool nock_text_index_add(nock_text_index *index, nock_text_block block, bool keeps_text,
                         nock_error *err);

/* Cuts up the surveyed blocks that have more than the reader's `batch_rows`. */
bool nock_text_split_blocks(nock_text_reader *reader, nock_error *err);

void nock_text_index_free(nock_text_index *index);

/* A pipeline for items of this size, which each hold a block. */
static inline nock_pipeline nock_text_pipeline(nock_text_reader *reader, int64_t item_size) {
    return (nock_pipeline){&reader->task_group, item_size, 2, .lone_bytes = NOCK_LONGEST_ROW / 4};
}

/* Whether a block is worth handing to another thread. */
static inline bool nock_text_block_is_large(const nock_text_block *block) {
    return nock_text_block_size_for_tests || block->size >= NOCK_TEXT_BLOCK / 32;
}

/* The first pass, which fills the reader's `surveyed` and `findings`. */
bool nock_text_survey(nock_text_reader *reader, nock_error *err);

/* The index of the whole input, in which every block's rows are counted. It uses up a pipe. */
const nock_text_index *nock_text_whole_index(nock_text_reader *reader, nock_error *err);

/* The batch of a block that has its text. */
nock_batch *nock_text_convert(const nock_text_reader *reader, const nock_text_block *block,
                              nock_error *err);

#endif
