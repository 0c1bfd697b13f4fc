/* Builds each column on a thread of its own: example_graft OUT.arrow [serial]
 *
 * Grafting in field order gives the same file as building serially, whichever thread ends first. */
#include <nock/nock.h>

#include <pthread.h>
#include <stdio.h>

enum { COLUMNS = 3, ROWS = 100000 };

typedef struct job {
    const nock_type *type;
    int64_t factor;
    nock_arena *arena;
    int64_t root;
    nock_error err; /* threads do not share one */
} job;

static void *build_column(void *context) {
    job *j = context;
    nock_builder *builder = nock_builder_create(j->type, &j->err);
    for (int64_t i = 0; i < ROWS; i++) nock_append_int(builder, i % 100 * j->factor, &j->err);
    nock_array *column = nock_builder_finish(builder, &j->err);
    j->root = nock_arena_add_array(j->arena, column, &j->err);
    nock_array_release(column);
    nock_builder_release(builder);
    return NULL;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "grafted.arrow";
    bool serial = argc > 2;
    nock_error err = {0};
    nock_schema *schema =
        nock_schema_parse("a: int64, b: dictionary<int8, int32>, c: float64", &err);
    nock_arena *arena = nock_arena_create(&err);
    job jobs[COLUMNS];
    pthread_t threads[COLUMNS];
    bool started[COLUMNS];
    for (int c = 0; c < COLUMNS; c++) {
        const nock_field *field = nock_schema_field(schema, c);
        jobs[c] = (job){.type = field ? field->type : NULL, .factor = c + 1};
        jobs[c].arena = serial ? arena : nock_arena_create(&err);
        started[c] = !serial && pthread_create(&threads[c], NULL, build_column, &jobs[c]) == 0;
        if (!started[c]) build_column(&jobs[c]);
    }
    int64_t roots[COLUMNS];
    for (int c = 0; c < COLUMNS; c++) {
        if (started[c]) pthread_join(threads[c], NULL);
        if (!err.code) err = jobs[c].err;
        roots[c] = jobs[c].root;
        if (!serial) roots[c] = nock_arena_graft(arena, jobs[c].arena, roots[c], &err);
    }
    nock_batch *batch = nock_arena_seal_batch(arena, schema, roots, ROWS, &err);
    nock_writer *writer = nock_create(path, schema, NULL, &err);
    nock_writer_write(writer, batch, &err);
    nock_writer_finish(writer, &err);
    nock_batch_release(batch);
    nock_schema_release(schema);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    return err.code != NOCK_OK;
}
