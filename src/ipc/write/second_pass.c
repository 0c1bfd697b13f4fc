#include "ipc/write/second_pass.h"

#include "base/output_editor.h"

/* The messages of the whole dictionaries, with blocks as if they were written at `start`. */
static nock_bytes encode_dictionaries(nock_sent_dictionaries *dictionaries, int64_t start,
                                      nock_error *err) {
    nock_bytes messages = {0};
    nock_sender *sender = dictionaries->sender;
    nock_output *file = sender->output,
                *memory = nock_output_open(nock_sink_memory(&messages), err);
    if (!memory) return messages;
    memory->position = start;
    sender->output = memory;
    nock_sent_resend_all(dictionaries, err);
    sender->output = file;
    nock_output_finish(memory, err);
    return messages;
}

static int64_t size_of(nock_block block) { return block.header_size + block.body_size; }

/* Lays the batches end to end from `start` on, and returns where they then end.
 *
 * The more deltas lie before a batch, the less far it has to move towards the end. So the first
 * batches move that way, last first, and the others towards the start, in order. No move then
 * overwrites a batch that is still to be moved. Neighbours move together. */
static int64_t move_batches(nock_output_editor *editor, nock_block *blocks, int64_t count,
                            int64_t start, nock_error *err) {
    int64_t turn = 0, end = start;
    while (turn < count && blocks[turn].offset < end) end += size_of(blocks[turn++]);
    for (int64_t i = turn, to = end; i > 0;) {
        int64_t from = nock_block_end(blocks[i - 1]), size = 0;
        for (; i > 0 && nock_block_end(blocks[i - 1]) == from - size; i--)
            size += size_of(blocks[i - 1]);
        to -= size;
        nock_output_editor_move(editor, to, from - size, size, err);
    }
    for (int64_t i = turn; i < count;) {
        int64_t from = blocks[i].offset, size = 0;
        for (; i < count && blocks[i].offset == from + size; i++) size += size_of(blocks[i]);
        nock_output_editor_move(editor, end, from, size, err);
        end += size;
    }
    for (int64_t i = 0; i < count; start += size_of(blocks[i++])) blocks[i].offset = start;
    return end;
}

bool nock_put_dictionaries_first(nock_sent_dictionaries *dictionaries, nock_vector *batch_blocks,
                                 int64_t start, nock_error *err) {
    nock_output_editor editor;
    if (!nock_sent_needs_copies(dictionaries) ||
        !nock_output_editor_open(&editor, dictionaries->sender->output, (nock_bytes){NOCK_MAGIC, 8},
                                 err))
        return !err->code;
    nock_bytes messages = encode_dictionaries(dictionaries, start, err);
    int64_t end =
        move_batches(&editor, NOCK_ITEMS(nock_block, *batch_blocks),
                     NOCK_ITEM_COUNT(nock_block, *batch_blocks), start + messages.size, err);
    nock_output_editor_write(&editor, start, messages.data, messages.size, err);
    nock_free((void *)messages.data);
    return nock_output_editor_close(&editor, end, err);
}
