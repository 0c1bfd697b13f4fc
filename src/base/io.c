/* Describing sources and sinks. */
#include <nock/io.h>

nock_source nock_source_path(const char *path) {
    return (nock_source){.kind = NOCK_IO_PATH, .name = path};
}

nock_source nock_source_mapped(const char *path) {
    return (nock_source){.kind = NOCK_IO_MAPPED, .name = path};
}

nock_source nock_source_memory(const void *data, int64_t size) {
    return (nock_source){.kind = NOCK_IO_MEMORY, .data = data, .size = size};
}

nock_source nock_source_fd(int fd) { return (nock_source){.kind = NOCK_IO_FD, .fd = fd}; }

nock_source nock_source_callback(nock_read_fn *read, void *context) {
    return (nock_source){.kind = NOCK_IO_CALLBACK, .read = read, .context = context};
}

nock_source nock_source_ranges(nock_read_at_fn *read_at, int64_t size, void *context) {
    return (nock_source){
        .kind = NOCK_IO_CALLBACK, .size = size, .context = context, .read_at = read_at};
}

nock_sink nock_sink_path(const char *path) {
    return (nock_sink){.kind = NOCK_IO_PATH, .name = path};
}

nock_sink nock_sink_memory(nock_bytes *result) {
    return (nock_sink){.kind = NOCK_IO_MEMORY, .result = result};
}

nock_sink nock_sink_fd(int fd) { return (nock_sink){.kind = NOCK_IO_FD, .fd = fd}; }

nock_sink nock_sink_callback(nock_write_fn *write, void *context) {
    return (nock_sink){.kind = NOCK_IO_CALLBACK, .write = write, .context = context};
}
