#include "support/trips.h"

#include "base/memory.h"

static nock_schema *trips_schema(nock_error *err) {
    return nock_schema_parse("id: int64, city: dictionary<int32, utf8>, note: utf8", err);
}

nock_batch *trips(int64_t first, int64_t count, nock_error *err) {
    nock_schema *schema = trips_schema(err);
    nock_rows *rows = nock_rows_create(schema, err);
    for (long long id = first; id < first + count && !err->code; id++) {
        char city[32], note[48];
        (void)snprintf(city, sizeof city, "city %lld", id / 7);
        (void)snprintf(note, sizeof note, "the note of trip %lld.", id);
        nock_rows_add(rows,
                      NOCK_CELLS(nock_cell_int(id), nock_cell_string(city),
                                 nock_cell_string(id % 5 == 2 ? NULL : note)),
                      err);
    }
    nock_batch *batch = nock_rows_finish(rows, err);
    nock_rows_release(rows);
    nock_schema_release(schema);
    return batch;
}

void write_trips(nock_writer *writer, int64_t first, int64_t count, int64_t each, nock_error *err) {
    for (int64_t done = 0; done < count && !err->code; done += each) {
        nock_batch *batch = trips(first + done, nock_min(each, count - done), err);
        nock_writer_write(writer, batch, err);
        nock_batch_release(batch);
    }
}

nock_writer *trips_writer(nock_sink sink, const nock_write_options *options, nock_error *err) {
    nock_schema *schema = trips_schema(err);
    nock_writer *writer = nock_writer_open(sink, schema, options, err);
    nock_schema_release(schema);
    return writer;
}

nock_bytes trips_bytes(int64_t count, int64_t each, nock_write_options options) {
    nock_error err = {0};
    nock_bytes bytes;
    options.batch_rows = each;
    nock_writer *writer = trips_writer(nock_sink_memory(&bytes), &options, &err);
    write_trips(writer, 0, count, each, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
    return bytes;
}

int64_t read_trips(nock_stream *stream, int64_t first, nock_error *err) {
    int64_t count = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        nock_batch *expected = trips(first + count, nock_batch_length(batch), err);
        if (expected && !nock_batch_equal(expected, batch))
            fail_msg("wrong rows from %lld on", (long long)first + count);
        count += nock_batch_length(expected);
        nock_batch_release(expected);
    }
    nock_stream_release(stream);
    return count;
}

typedef struct bounds {
    int64_t *starts, *ends, count;
} bounds;

static void note_bounds(void *context, const nock_message_info *message) {
    bounds *all = context;
    if (message->is_dictionary) return;
    all->starts[all->count] = message->offset;
    all->ends[all->count++] = message->offset + message->header_bytes + message->body_bytes;
}

int64_t batch_bounds(nock_bytes bytes, int64_t *starts, int64_t *ends) {
    nock_error err = {0};
    nock_file_info info;
    bounds all = {0};
    all.starts = starts;
    all.ends = ends;
    nock_reader *reader = nock_reader_open(source_of(bytes), NULL, &err);
    nock_reader_inspect(reader, &info, &(nock_inspection){.visit = note_bounds, .context = &all},
                        &err);
    nock_reader_release(reader);
    assert_ok(err);
    return all.count;
}

nock_bytes join_bytes(nock_bytes a, nock_bytes b) {
    nock_error err = {0};
    char *both = nock_alloc(a.size + b.size, &err);
    assert_ok(err);
    if (a.size) memcpy(both, a.data, (size_t)a.size);
    if (b.size) memcpy(both + a.size, b.data, (size_t)b.size);
    return (nock_bytes){both, a.size + b.size};
}

static int64_t read_a_little(void *context, void *buffer, int64_t size, nock_error *err) {
    (void)err;
    nock_bytes *rest = context;
    size = nock_min(nock_min(size, rest->size), 1 + rest->size % 61 + rest->size / 50);
    memcpy(buffer, rest->data, (size_t)size);
    *rest = (nock_bytes){rest->data + size, rest->size - size};
    return size;
}

nock_source trickle(nock_bytes *rest) { return nock_source_callback(read_a_little, rest); }

static char folder[] = "scratch-XXXXXX";

static bool is_in_scratch_folder;

int enter_scratch_folder(void **state) {
    (void)state;
    is_in_scratch_folder = mkdtemp(folder) && chdir(folder) == 0;
    return is_in_scratch_folder ? 0 : -1;
}

static int each_file(int (*action)(const char *)) {
    int count = 0;
    DIR *listing = opendir(".");
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        if (action) action(entry->d_name);
        count++;
    }
    if (listing) closedir(listing);
    return count;
}

int files_in_folder(void) { return each_file(NULL); }

static int remove_tree(const char *name) {
    struct stat status;
    if (lstat(name, &status) != 0 || !S_ISDIR(status.st_mode)) return remove(name);
    if (chdir(name) != 0) return -1;
    each_file(remove_tree);
    return chdir("..") == 0 ? rmdir(name) : -1;
}

int leave_scratch_folder(void **state) {
    (void)state;
    /* cmocka tears a group down even if setting it up failed. */
    if (!is_in_scratch_folder) return -1;
    is_in_scratch_folder = false;
    each_file(remove_tree);
    return chdir("..") == 0 ? rmdir(folder) : -1;
}

void put_file(const char *path, nock_bytes bytes) {
    (void)remove(path);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, (size_t)bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

nock_bytes get_file(const char *path) {
    nock_error err = {0};
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    char *data = nock_alloc(status.st_size, &err);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(data, 1, (size_t)status.st_size, file), status.st_size);
    assert_int_equal(fclose(file), 0);
    return (nock_bytes){data, status.st_size};
}

void assert_file_holds(const char *path, nock_bytes bytes) {
    nock_bytes found = get_file(path);
    assert_true(nock_bytes_equal(found, bytes));
    free_bytes(found);
}
