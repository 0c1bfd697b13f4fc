#include "array/table.h"

#include <xxhash.h>

/* A small table is kept sparse, since a collision costs a mispredicted branch; a large one dense,
 * since its size costs cache misses. */
enum { LEAST_BITS = 6, SPARSE_CELLS = 1 << 14 };

nock_key nock_bytes_key(nock_bytes value) {
    if (value.size <= NOCK_KEY_SHORT) return nock_short_key(value);
    uint64_t hash = XXH3_64bits_withSeed(value.data, (size_t)value.size, nock_table_seed());
    return (nock_key){hash, (uint64_t)value.size, NOCK_KEY_HASH};
}

static uint64_t home_of(const nock_table *table, const nock_table_cell *cell) {
    return nock_table_home(table, (nock_key){cell->low, cell->high, cell->tag & 0xFF});
}

static void place(nock_table *table, nock_table_cell cell) {
    uint64_t at = home_of(table, &cell);
    while (table->cells[at].tag) at = (at + 1) & table->mask;
    table->cells[at] = cell;
}

static bool grow(nock_table *table, nock_error *err) {
    int bits = table->cells ? 65 - table->shift : LEAST_BITS;
    int64_t size = (int64_t)sizeof(nock_table_cell) << bits;
    nock_block *block = nock_block_create(size, err);
    if (!block) return false;
    nock_table larger = {memset(block->data, 0, (size_t)size), block, (UINT64_C(1) << bits) - 1,
                         64 - bits, table->count};
    for (uint64_t i = 0; table->cells && i <= table->mask; i++)
        if (table->cells[i].tag) place(&larger, table->cells[i]);
    nock_block_release(table->block);
    *table = larger;
    return true;
}

bool nock_table_add(nock_table *table, nock_key key, int64_t position, nock_error *err) {
    uint64_t most = table->mask < SPARSE_CELLS ? table->mask / 8 : table->mask / 2;
    if ((!table->cells || (uint64_t)table->count >= most) && !grow(table, err)) return false;
    place(table, (nock_table_cell){key.low, key.high, (uint64_t)(position + 1) << 8 | key.kind});
    table->count++;
    return true;
}

void nock_table_remove(nock_table *table, nock_key key, int64_t position) {
    uint64_t at = nock_table_home(table, key), mask = table->mask;
    for (int64_t found = -1; found != position;)
        if ((found = nock_table_next(table, key, &at)) < 0) return;
    /* Later cells move into the gap unless that would put them before their home. */
    uint64_t gap = (at - 1) & mask;
    for (at &= mask; table->cells[at].tag; at = (at + 1) & mask) {
        if (((at - home_of(table, &table->cells[at])) & mask) < ((at - gap) & mask)) continue;
        table->cells[gap] = table->cells[at];
        gap = at;
    }
    table->cells[gap].tag = 0;
    table->count--;
}

void nock_table_clear(nock_table *table) {
    nock_block_release(table->block);
    *table = (nock_table){0};
}
