#include "ipc/wire/flatbuffers.h"

/* Adds zeros up to `end`. */
static bool grow_to(nock_vector *out, int64_t end, nock_error *err) {
    if (end > INT32_MAX) nock_fail(err, NOCK_LIMIT, "the metadata would pass the format's 2 GiB");
    int64_t more = end - out->size;
    uint8_t *added = err->code ? NULL : nock_vector_extend(out, more, err);
    if (added) memset(added, 0, (size_t)more);
    return added != NULL;
}

static void point(nock_vector *out, int64_t link, int64_t at) {
    nock_store_uint32(out->data + link, 0, (uint32_t)(at - link));
}

int64_t nock_flat_put_root(nock_vector *out, nock_error *err) {
    return grow_to(out, out->size + 4, err) ? out->size - 4 : 0;
}

void nock_flat_put_table(nock_vector *out, int64_t link, nock_flat_field *fields, int count,
                         nock_error *err) {
    while (count && !fields[count - 1].size) count--;
    int64_t vtable = nock_round_up(out->size, 2);
    int64_t table = nock_round_up(vtable + 4 + 2 * (int64_t)count, 4), end = table + 4;
    for (int i = 0; i < count; i++) {
        if (!fields[i].size) continue;
        fields[i].at = nock_round_up(end, fields[i].size);
        end = fields[i].at + fields[i].size;
    }
    if (!grow_to(out, end, err)) return;
    point(out, link, table);
    nock_store_uint16(out->data + vtable, 0, (uint16_t)(4 + 2 * count));
    nock_store_uint16(out->data + vtable, 1, (uint16_t)(end - table));
    nock_store_int32(out->data + table, 0, (int32_t)(table - vtable));
    for (int i = 0; i < count; i++) {
        if (!fields[i].size) continue;
        nock_store_uint16(out->data + vtable, 2 + i, (uint16_t)(fields[i].at - table));
        memcpy(out->data + fields[i].at, &fields[i].value, (size_t)fields[i].size);
    }
}

int64_t nock_flat_put_vector(nock_vector *out, int64_t link, int64_t count, int item_size,
                             nock_error *err) {
    int64_t items = nock_round_up(out->size + 4, item_size >= 8 ? 8 : 4);
    if (!grow_to(out, nock_sum(items, nock_product(count, item_size)), err)) return 0;
    point(out, link, items - 4);
    nock_store_uint32(out->data + items - 4, 0, (uint32_t)count);
    return items;
}

void nock_flat_put_string(nock_vector *out, int64_t link, nock_bytes text, nock_error *err) {
    int64_t at = nock_flat_put_vector(out, link, text.size, 1, err);
    if (grow_to(out, out->size + 1, err) && text.size)
        memcpy(out->data + at, text.data, (size_t)text.size);
}

void nock_flat_pad(nock_vector *out, nock_error *err) {
    grow_to(out, nock_round_up(out->size, 8), err);
}
