#include "ipc/wire/plan.h"

#include "type/join.h"

static int64_t v4_bitmaps(const nock_type *type) {
    int64_t count = nock_has_v4_bitmap(type);
    for (int64_t i = 0; i < type->field_count; i++) count += v4_bitmaps(type->fields[i].type);
    return count;
}

static bool choose(nock_plan *plan, const nock_schema *stored, const int64_t *indices,
                   nock_error *err) {
    nock_column_plan *columns = nock_alloc(plan->count * (int64_t)sizeof *columns, err);
    nock_field *fields = nock_alloc(plan->count * (int64_t)sizeof *fields, err);
    for (int64_t i = 0; columns && fields && i < plan->count; i++) {
        columns[i] = plan->columns[indices[i]];
        fields[i] = stored->type->fields[indices[i]];
    }
    plan->schema = nock_schema_of_selection(fields, plan->count, stored->metadata, err);
    nock_free(fields);
    nock_free(plan->columns);
    plan->columns = columns;
    return !err->code;
}

bool nock_plan_init(nock_plan *plan, const nock_schema *stored, const int64_t *indices,
                    int64_t count, nock_error *err) {
    const nock_type *row = stored->type;
    *plan = (nock_plan){.count = indices ? count : row->field_count};
    if (!(plan->columns = nock_alloc(row->field_count * (int64_t)sizeof *plan->columns, err)))
        return false;
    plan->is_whole = plan->count == row->field_count;
    nock_list_counts at = {0};
    for (int64_t i = 0; i < row->field_count; i++) {
        const nock_type *type = row->fields[i].type;
        plan->columns[i].first = at;
        at = (nock_list_counts){at.nodes + type->node_count, at.buffers + type->buffer_count,
                                at.views + type->view_count, at.v4_bitmaps + v4_bitmaps(type)};
        plan->columns[i].end = at;
        plan->is_whole = plan->is_whole && (!indices || indices[i] == i);
    }
    plan->total = at;
    if (indices && !plan->is_whole) return choose(plan, stored, indices, err);
    plan->schema = nock_schema_retain(stored);
    return true;
}

void nock_plan_free(nock_plan *plan) {
    nock_schema_release(plan->schema);
    nock_free(plan->columns);
}
