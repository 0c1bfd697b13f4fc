#include "support/check.h"

#include "os/descriptor.h"
#include "os/output_file.h"
#include "os/process.h"
#include "os/search.h"
#include "support/fence.h"

#if NOCK_WASI
#define FROM_HOST(name) __attribute__((import_module("tests"), import_name(#name))) name

/* tests/ports/run_wasi.mjs has these. The first calls the test, and catches what the second
 * throws. */
void FROM_HOST(call_and_catch)(void (*test)(void **), void **state);
void FROM_HOST(throw_to_catcher)(void);

/* Having a frame makes this put the stack pointer back, which the frames that were left did not. */
void run_skippable(void (*test)(void **), void **state) {
    void **volatile in_frame = state;
    call_and_catch(test, in_frame);
}

/* No memory can be protected here. */
uint8_t *make_fence(size_t size) { return (uint8_t *)calloc(2, size) + size; }

/* A program starts in the root here, and the host says where its own folder is. */
__attribute__((constructor)) static void enter_working_folder(void) {
    const char *folder = getenv("PWD");
    if (folder && chdir(folder) != 0) abort();
}
#endif

void skip_without(const char *what) {
    print_message("skipped: it needs %s\n", what);
#if NOCK_WASI
    throw_to_catcher();
#else
    skip();
#endif
}

int lacking(const char *what, ...) {
    skip_without(what);
    return -1;
}

uint64_t file_number(const char *path) {
    nock_file_stamp stamp;
    assert_true(nock_stamp_path(path, &stamp));
    return stamp.number;
}

#if NOCK_POSIX
void *map_zeros(int64_t size) {
    skip_unless(size < PTRDIFF_MAX, "64-bit addresses");
    void *start = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED);
    return start;
}

void *share_with_children(int64_t size) {
    void *start =
        mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(start != MAP_FAILED);
    return start;
}

void unmap_memory(void *start, int64_t size) { munmap(start, (size_t)size); }
#else
void *map_zeros(int64_t size) {
    skip_unless(size < PTRDIFF_MAX, "64-bit addresses");
    void *start = calloc(1, (size_t)size);
    assert_non_null(start);
    return start;
}

void *share_with_children(int64_t size) {
    lacking("fork", size);
    return NULL;
}

void unmap_memory(void *start, int64_t size) {
    (void)size;
    free(start);
}

char *make_temporary_folder(char *name) {
    (void)snprintf(name + strlen(name) - 6, 7, "%06x", (unsigned)(nock_random_bits() >> 40));
    return mkdir(name, 0700) == 0 ? name : NULL;
}
#endif

#if NOCK_WINDOWS
#include "os/windows_calls.h"

uint8_t *make_fence(size_t size) {
    uint8_t *pages = VirtualAlloc(NULL, 2 * size, MEM_RESERVE, PAGE_NOACCESS);
    assert_non_null(VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE));
    return pages + size;
}

int open_shared(const char *path, int flags, ...) {
    nock_windows_path wide;
    if (!nock_windows_path_of(path, &wide)) return -1;
    DWORD access = flags & O_RDWR     ? GENERIC_READ | GENERIC_WRITE
                   : flags & O_WRONLY ? GENERIC_WRITE
                                      : GENERIC_READ;
    DWORD creation = flags & O_EXCL ? CREATE_NEW : flags & O_CREAT ? OPEN_ALWAYS : OPEN_EXISTING;
    HANDLE handle = CreateFileW(wide.text, access, NOCK_SHARE_ALL, NULL, creation, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE) return nock_windows_failed() - 1;
    if (flags & O_TRUNC) SetEndOfFile(handle);
    return _open_osfhandle((intptr_t)handle, flags & O_APPEND);
}

FILE *fopen_shared(const char *path, const char *mode) {
    int flags = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    if (*mode != 'r') flags |= O_CREAT | (*mode == 'a' ? O_APPEND : O_TRUNC);
    int fd = open_shared(path, flags);
    return fd < 0 ? NULL : _fdopen(fd, mode);
}

/* A file that is open keeps its name until it is closed, so it first moves out of the folder. */
int remove_shared(const char *path) {
    char aside[64];
    if (rmdir(path) == 0) return 0;
    (void)snprintf(aside, sizeof aside, "../removed-%llx", (unsigned long long)nock_random_bits());
    if (!nock_file_rename_to_new(path, aside)) return -1;
    nock_file_remove(aside);
    return 0;
}

int rename_shared(const char *from, const char *to) {
    remove_shared(to);
    return nock_file_rename_to_new(from, to) ? 0 : -1;
}

ssize_t pread(int fd, void *bytes, size_t size, int64_t offset) {
    return nock_fd_read_at(fd, bytes, (int64_t)size, offset);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, int64_t offset) {
    return nock_fd_write_at(fd, bytes, (int64_t)size, offset) ? (ssize_t)size : -1;
}

int resize_file(int fd, int64_t size) { return nock_fd_resize(fd, size) ? 0 : -1; }

void *memmem(const void *bytes, size_t size, const void *sought, size_t sought_size) {
    int64_t at =
        nock_search_bytes(bytes, (int64_t)size, (nock_bytes){sought, (int64_t)sought_size});
    return at < 0 ? NULL : (char *)bytes + at;
}

char *stpcpy(char *to, const char *from) {
    return (char *)memcpy(to, from, strlen(from) + 1) + strlen(from);
}
#endif
