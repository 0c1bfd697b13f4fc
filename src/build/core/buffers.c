/* A builder's buffers. They only grow, and what a snapshot reads is never written again. */
#include "array/offsets.h"
#include "array/size.h"
#include "build/core/state.h"

enum { FIRST_BYTES = 256, FIRST_SLOTS = 32 };

/* How much copying of bitmaps snapshots may cause before they are shifted; see shifted.h. */
enum { FREE_COPY_BYTES = 64 << 10, FREE_COPIES = 8 };

/* Grows allocation `i` to `size` bytes and the slack. A bitmap is filled in advance. */
static bool resize(nock_builder *builder, int i, int64_t size, int64_t keep, nock_error *err) {
    size = nock_sum(size, NOCK_SLACK);
    if (!builder->allocations[i]) keep = 0;
    if (!nock_allocation_grow(&builder->allocations[i], size, keep, err)) return false;
    uint8_t *data = builder->allocations[i]->data;
    nock_role role = nock_layouts[builder->type->layout].roles[i];
    if (role == NOCK_ROLE_BITS) memset(data + keep, i ? 0 : 0xFF, (size_t)(size - keep));
    if (role == NOCK_ROLE_OFFSETS && !keep) nock_store_int64(data, 0, 0);
    if (i == 1) builder->head.values = data;
    if (i == 2) builder->head.data = data;
    return true;
}

static bool resize_slots(nock_builder *builder, int i, int64_t slots, nock_error *err) {
    return resize(builder, i, nock_buffer_need(builder->type, i, slots),
                  nock_buffer_need(builder->type, i, builder->head.length), err);
}

static int64_t most_slots(const nock_type *type) {
    if (type->layout != NOCK_LAYOUT_RUN_END) return INT64_MAX - 1;
    return nock_integer_most(type->fields[0].type->id);
}

/* How many bytes or elements the slots that `owner` has room for will probably take, if they are
 * like the `used` so far. It is 0 while those are too few to tell. */
static int64_t likely_need(const nock_builder *owner, int64_t used) {
    if (owner->head.length < NOCK_CHUNK) return 0;
    int64_t likely = nock_product(used, owner->capacity) / owner->head.length;
    return nock_min(nock_sum(likely, likely / 8), nock_product(used, 256));
}

bool nock_builder_grow(nock_builder *builder, int64_t more, nock_error *err) {
    const nock_type *type = builder->type;
    int64_t most = most_slots(type);
    if (more > most - builder->head.length)
        return nock_builder_fail(builder, err, NOCK_LIMIT, "%s cannot count more than %lld slots",
                                 nock_type_brief(type).text, (long long)most);
    int64_t capacity = nock_max(builder->head.length + more, nock_product(builder->capacity, 2));
    if (builder->slot_size <= 32) capacity = nock_max(capacity, FIRST_SLOTS);
    if (builder->parent && builder->parent->fast == NOCK_FAST_LIST && builder->slot_size <= 32 &&
        builder->tree->limit == INT64_MAX)
        capacity = nock_max(capacity, likely_need(builder->parent, builder->head.length));
    capacity = nock_min(nock_max(capacity, builder->last_length), most);
    for (int i = builder->allocations[0] ? 0 : 1; i < 3; i++) {
        nock_role role = nock_layouts[type->layout].roles[i];
        if (role == NOCK_ROLE_NONE || role == NOCK_ROLE_DATA) continue;
        if (!resize_slots(builder, i, capacity, err)) return false;
    }
    builder->capacity = builder->head.room[builder->fast] = capacity;
    return true;
}

bool nock_builder_grow_data(nock_builder *builder, int64_t more, nock_error *err) {
    nock_builder_head *head = &builder->head;
    if (more > head->most - head->data_size) return nock_builder_fail_offsets(builder, err);
    int64_t need = head->data_size + more;
    int64_t room = nock_max(nock_product(head->data_room, 2), nock_max(need, FIRST_BYTES));
    room = nock_max(room, likely_need(builder, head->data_size));
    room = nock_max(room, builder->last_data_size + builder->last_data_size / 16);
    room = nock_min(room, nock_min(head->most, nock_max(need, builder->tree->limit)));
    if (!resize(builder, 2, room, head->data_size, err)) return false;
    head->data_room = room;
    return true;
}

bool nock_builder_make_room(nock_builder *builder, int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    int64_t length = builder->head.length;
    if (count <= builder->capacity - length || count > most_slots(type) - length ||
        nock_product(count, nock_slot_size(type)) > builder->tree->limit - builder->tree->used)
        return true;
    if (!nock_builder_grow(builder, count, err)) return false;
    if (type->layout == NOCK_LAYOUT_FIXED_LIST) count = nock_product(count, type->list_size);
    for (int64_t i = 0; nock_layouts[type->layout].slices_children && i < type->field_count; i++)
        if (!nock_builder_make_room(&builder->children[i], count, err)) return false;
    return true;
}

int64_t nock_builder_plan_range(nock_builder *builder, const nock_array *source, int64_t start,
                                int64_t count) {
    const nock_type *type = builder->type;
    nock_extent part = {start, count};
    builder->last_length = nock_sum(builder->last_length, count);
    int64_t size = nock_product(count, builder->slot_size);
    if (type->layout == NOCK_LAYOUT_BYTES || type->layout == NOCK_LAYOUT_LIST ||
        type->layout == NOCK_LAYOUT_FIXED_LIST)
        part = nock_range_covers(source, start, count);
    else if (!nock_layouts[type->layout].slices_children)
        return size;
    if (type->layout == NOCK_LAYOUT_BYTES) {
        builder->last_data_size += part.count;
        return nock_sum(size, part.count);
    }
    for (int64_t i = 0; i < type->field_count; i++)
        size = nock_sum(size, nock_builder_plan_range(&builder->children[i], source->children[i],
                                                      part.start, part.count));
    return size;
}

bool nock_builder_own_bits(nock_builder *builder, int i, nock_error *err) {
    const nock_allocation *bits = builder->allocations[i];
    if (bits && nock_owner_is_unique(&bits->owner)) return true;
    if (bits) {
        nock_builder_tree *tree = builder->tree;
        tree->bitmap_bytes_copied += bits->capacity;
        tree->shifts |= tree->bitmap_bytes_copied > FREE_COPY_BYTES + FREE_COPIES * bits->capacity;
    }
    return resize_slots(builder, i, builder->capacity, err);
}

bool nock_builder_mark_nulls(nock_builder *builder, int64_t first, uint64_t nulls,
                             nock_error *err) {
    if (!nulls) return true;
    if (!nock_builder_own_bits(builder, 0, err)) return false;
    uint8_t *at = builder->allocations[0]->data + (first >> 3);
    nock_store_uint64(at, 0, nock_load_uint64(at, 0) & ~(nulls << (first & 7)));
    at[8] &= (uint8_t) ~(nulls >> 1 >> (63 - (first & 7)));
    builder->null_count += nock_count_ones(nulls);
    return true;
}
