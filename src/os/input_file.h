/* System calls for reading: opening, describing, positioning and mapping. Those that can fail
 * return false, -1 or NULL with `errno` set. */
#ifndef NOCK_OS_INPUT_FILE_H
#define NOCK_OS_INPUT_FILE_H

#include <nock/base.h>

typedef struct nock_input_file_status {
    bool is_regular, is_folder, is_pipe, is_socket;
    int64_t size; /* of a regular file */
    uint64_t device, inode;
} nock_input_file_status;

int nock_input_file_open(const char *path);
void nock_input_file_close(int fd);

bool nock_input_file_describe(int fd, nock_input_file_status *status);
bool nock_input_file_describe_path(const char *path, nock_input_file_status *status);

static inline bool nock_input_file_is_same(const nock_input_file_status *a,
                                           const nock_input_file_status *b) {
    return a->device == b->device && a->inode == b->inode;
}

/* Writes a path that names the same file from any working folder, without following links. */
bool nock_input_file_absolute_path(const char *path, char *absolute, int64_t capacity);

/* Waits until a pipe has bytes, or a writer has come and gone. */
void nock_input_file_await_writer(int fd);

/* The position of a descriptor, or -1 if it has none. */
int64_t nock_input_file_position(int fd);
bool nock_input_file_seek(int fd, int64_t position);

/* Maps the first `size` bytes for reading. It fails if the address space cannot hold them. */
const uint8_t *nock_input_file_map(int fd, int64_t size);
void nock_input_file_unmap(const uint8_t *start, int64_t size);

#endif
