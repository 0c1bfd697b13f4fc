#include "file/text_pool.h"

typedef struct entry {
    const nock_text_format *format;
    void *findings;
} entry;

static entry *entry_for(const nock_text_pool *pool, const nock_text_format *format) {
    entry *entries = NOCK_ITEMS(entry, pool->entries);
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(entry, pool->entries); i++)
        if (entries[i].format->merge == format->merge) return &entries[i];
    return NULL;
}

bool nock_text_pool_add(nock_text_pool *pool, const nock_file_reader *file, nock_error *err) {
    const nock_text_reader *reader = (const nock_text_reader *)file;
    if (!entry_for(pool, reader->format))
        nock_vector_append(&pool->entries, &(entry){reader->format, NULL}, sizeof(entry), err);
    entry *found = entry_for(pool, reader->format);
    return found && nock_text_reader_pool(reader, &found->findings, err);
}

const void *nock_text_pool_findings(const nock_text_pool *pool, const nock_text_format *format) {
    const entry *found = pool && !pool->is_filling ? entry_for(pool, format) : NULL;
    return found ? found->findings : NULL;
}

void nock_text_pool_free(nock_text_pool *pool) {
    const entry *entries = NOCK_ITEMS(entry, pool->entries);
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(entry, pool->entries); i++)
        if (entries[i].findings) entries[i].format->free_findings(entries[i].findings);
    nock_vector_free(&pool->entries);
}
