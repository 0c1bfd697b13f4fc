/* Appending cells: each is handed to the append that it stands for. */
#include "build/append.h"

static bool put_nested_cell(nock_builder *builder, const nock_cell *cell, nock_error *err);

/* On failure it may leave values pending. */
NOCK_INLINE bool put_cell(nock_builder *builder, const nock_cell *cell, nock_error *err) {
    switch (cell->kind) {
    case NOCK_CELL_NULL: return nock_append_null(builder, err);
    case NOCK_CELL_BOOL: return nock_append_bool(builder, cell->integer, err);
    case NOCK_CELL_INT: return nock_append_int(builder, cell->integer, err);
    case NOCK_CELL_UINT: return nock_append_uint(builder, (uint64_t)cell->integer, err);
    case NOCK_CELL_FLOAT: return nock_append_float(builder, cell->real, err);
    case NOCK_CELL_BYTES:
        return nock_append_bytes(builder, (nock_bytes){cell->data, cell->integer}, err);
    case NOCK_CELL_DECIMAL:
        return nock_append_decimal(builder, (nock_bytes){cell->data, cell->integer}, err);
    case NOCK_CELL_INTERVAL:
        return nock_append_interval(builder, cell->months_days[0], cell->months_days[1],
                                    cell->integer, err);
    case NOCK_CELL_GROUP:
    case NOCK_CELL_MEMBER: return put_nested_cell(builder, cell, err);
    }
    return nock_builder_refuse_kind(builder, "a cell of no known kind", err);
}

static bool put_group(nock_builder *builder, const nock_cell *cells, int64_t count,
                      nock_error *err) {
    const nock_type *type = builder->type;
    bool is_struct = type->id == NOCK_STRUCT;
    if (!is_struct && !nock_id_is_list(type->id))
        return nock_builder_refuse_kind(builder, "a group", err);
    if (count < 0 || (count && !cells))
        return NOCK_REFUSE(builder, err, NOCK_MISUSE, "the group's cells are missing");
    if (is_struct && count != type->field_count)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE, "there are %lld cells for %lld fields",
                           (long long)count, (long long)type->field_count);
    nock_builder *child = builder->children;
    for (int64_t i = 0; i < count; i++, child += is_struct)
        if (!put_cell(child, &cells[i], err)) return false;
    if (!is_struct || builder->head.length == builder->capacity)
        return nock_append_nested(builder, err);
    builder->head.length++;
    return true;
}

static bool put_nested_cell(nock_builder *builder, const nock_cell *cell, nock_error *err) {
    bool encoded = builder->leaf != builder->type;
    if (!encoded && cell->kind == NOCK_CELL_GROUP)
        return put_group(builder, cell->data, cell->integer, err);
    if (!encoded && (!builder->type->members || !cell->data))
        return nock_builder_refuse_kind(builder, "a union's member", err);
    nock_builder *child = nock_builder_child(builder, encoded ? 0 : cell->integer, err);
    return child && put_cell(child, encoded ? cell : cell->data, err) &&
           nock_append_nested(builder, err);
}

bool nock_append_cell_to_complete(nock_builder *builder, const nock_cell *cell, nock_error *err) {
    int64_t length = builder->head.length;
    if (put_cell(builder, cell, err)) return true;
    nock_builder_undo(builder, length);
    return false;
}

bool nock_append_cell(nock_builder *builder, nock_cell cell, nock_error *err) {
    return nock_builder_usable(builder, err) && nock_builder_check_complete(builder, err) &&
           nock_append_cell_to_complete(builder, &cell, err);
}
