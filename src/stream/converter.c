#include "stream/converter.h"

#include "array/size.h"
#include "compute/cast/column.h"

/* Below this many bytes, waking a thread costs more than it saves. */
enum { PARALLEL_BYTES = 256 << 10 };

struct nock_converter {
    nock_arena *arena; /* holds the converter, its plan and both schemas */
    const nock_schema *to;
    bool zero_copy;
    int64_t byte_limit;
    nock_step plan;                    /* has a child for each column of `to` */
    int64_t *changing, changing_count; /* the columns that do not pass as they are */
};

static nock_converter *create(const nock_schema *from, const nock_schema *to,
                              const nock_cast_options *given, bool is_choice, nock_error *err) {
    if (err->code) return NULL;
    nock_cast_options options = given ? *given : (nock_cast_options){0};
    int64_t count = to->type->field_count;
    nock_arena *arena = nock_arena_new(count * (int64_t)(sizeof(nock_step) + 8) + 1024, err);
    if (!arena) return NULL;
    /* The room is there, so none of these can fail. */
    nock_converter *converter = nock_arena_alloc(arena, sizeof *converter, err);
    *converter = (nock_converter){arena, to, options.zero_copy,
                                  .byte_limit = nock_limits_resolve(&options.limits).batch_bytes};
    converter->changing = nock_arena_alloc(arena, count * 8, err);
    nock_arena_hold(arena, &from->owner, err);
    nock_arena_hold(arena, &to->owner, err);

    nock_cast_rules rules = nock_cast_rules_of(&options);
    rules.is_choice = is_choice;
    nock_plan_columns(&converter->plan, from->type, to->type, rules, arena, err);
    for (int64_t i = 0; i < count && !err->code; i++) {
        const nock_step *step = &converter->plan.children[i];
        if (step->unchanged) continue;
        converter->changing[converter->changing_count++] = i;
        if (options.zero_copy) nock_cast_refuse_copies(step, err);
    }
    if (!err->code) return converter;
    nock_converter_release(converter);
    return NULL;
}

nock_converter *nock_converter_for_cast(const nock_schema *from, const nock_schema *to,
                                        const nock_cast_options *options, nock_error *err) {
    return create(from, to, options, false, err);
}

nock_converter *nock_converter_for_choices(const nock_schema *from, const nock_schema *to,
                                           const nock_cast_options *options, nock_error *err) {
    return create(from, to, options, true, err);
}

nock_converter *nock_converter_retain(nock_converter *converter) {
    nock_owner_retain(&converter->arena->owner);
    return converter;
}

const nock_schema *nock_converter_schema(const nock_converter *converter) { return converter->to; }

void nock_converter_release(nock_converter *converter) {
    if (converter) nock_arena_drop(converter->arena);
}

typedef struct batch_work {
    const nock_converter *converter;
    const nock_array *const *columns;
    const nock_array **results; /* references */
    int64_t first_row;
    nock_budget budget;
    nock_array missing;
} batch_work;

/* What column `i` of the result is made from. */
static const nock_array *input_of(const batch_work *work, int64_t i) {
    int64_t source = work->converter->plan.children[i].source;
    return source < 0 ? &work->missing : work->columns[source];
}

static void convert_column(void *context, int64_t task, nock_error *err) {
    batch_work *work = context;
    int64_t i = work->converter->changing[task];
    work->results[i] = nock_cast_column(&work->converter->plan.children[i], input_of(work, i),
                                        work->first_row, &work->budget, err);
}

static bool is_worth_threads(const batch_work *work, const nock_task_group *task_group) {
    const nock_converter *converter = work->converter;
    if (!task_group || task_group->threads < 2 || converter->changing_count < 2) return false;
    int64_t bytes = 0;
    for (int64_t task = 0; task < converter->changing_count && bytes < PARALLEL_BYTES; task++) {
        const nock_array *column = input_of(work, converter->changing[task]);
        bytes =
            nock_sum(bytes, nock_sum(nock_array_size(column, 0, column->length, NOCK_SIZE_STORED),
                                     column->length));
    }
    return bytes >= PARALLEL_BYTES;
}

nock_batch *nock_converter_apply(nock_converter *converter, const nock_batch *batch,
                                 int64_t first_row, nock_task_group *task_group, nock_error *err) {
    int64_t count = converter->to->type->field_count;
    nock_batch *result =
        nock_batch_new(converter->to, nock_batch_length(batch), nock_arena_room(0, count), err);
    if (!result) return NULL;
    result->caller_made = batch->caller_made;
    batch_work work = {converter,
                       batch->rows.children,
                       result->rows.children,
                       first_row,
                       {.zero_copy = converter->zero_copy, .limit = converter->byte_limit},
                       nock_missing_field(batch->rows.length)};
    nock_task_group alone = {.threads = 1};
    nock_parallel_for(is_worth_threads(&work, task_group) ? task_group : &alone,
                      converter->changing_count, convert_column, &work, err);

    /* There is room for a hold on each column, so the batch owns them all even after an error. */
    nock_arena *arena = result->rows.arena;
    const nock_arena *held = NULL;
    for (int64_t i = 0; i < count; i++) {
        if (converter->plan.children[i].unchanged) {
            work.results[i] = input_of(&work, i);
            if (work.results[i]->arena == held) continue;
            held = work.results[i]->arena;
            nock_arena_hold(arena, &held->owner, err);
        } else if (work.results[i]) {
            nock_arena_adopt(arena, &work.results[i]->arena->owner, err);
        }
    }
    if (batch->metadata.count) nock_batch_set_metadata(result, batch->metadata, err);
    if (!err->code) return result;
    nock_batch_release(result);
    return NULL;
}
