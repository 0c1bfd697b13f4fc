#include "os/input_file.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/descriptor.h"
#include "os/windows_calls.h"

int nock_input_file_open(const char *path) {
    nock_windows_path wide;
    if (!nock_windows_path_of(path, &wide)) return -1;
    return nock_windows_descriptor(nock_windows_open(&wide, GENERIC_READ));
}

void nock_input_file_close(int fd) { _close(fd); }

static bool convert(const nock_windows_status *found, nock_input_file_status *status) {
    *status = (nock_input_file_status){.is_regular = found->stamp.is_regular,
                                       .is_folder = found->is_folder,
                                       .is_pipe = found->is_pipe,
                                       .size = found->stamp.size,
                                       .device = found->stamp.device,
                                       .inode = found->stamp.number};
    return true;
}

bool nock_input_file_describe(int fd, nock_input_file_status *status) {
    nock_windows_status found;
    return nock_windows_describe(nock_windows_handle(fd), &found) && convert(&found, status);
}

bool nock_input_file_describe_path(const char *path, nock_input_file_status *status) {
    nock_windows_status found;
    return nock_windows_describe_path(path, &found) && convert(&found, status);
}

bool nock_input_file_absolute_path(const char *path, char *absolute, int64_t capacity) {
    nock_windows_path wide;
    return nock_windows_path_of(path, &wide) && nock_windows_to_utf8(wide.text, absolute, capacity);
}

/* A pipe can be opened only once it has a writer. */
void nock_input_file_await_writer(int fd) { (void)fd; }

int64_t nock_input_file_position(int fd) {
    HANDLE handle = nock_windows_handle(fd);
    LARGE_INTEGER position = {.QuadPart = 0};
    bool has_position = GetFileType(handle) == FILE_TYPE_DISK &&
                        SetFilePointerEx(handle, position, &position, FILE_CURRENT);
    return has_position ? position.QuadPart : -1;
}

bool nock_input_file_seek(int fd, int64_t position) { return nock_fd_seek(fd, position); }

const uint8_t *nock_input_file_map(int fd, int64_t size) {
    errno = EOVERFLOW;
    if ((uint64_t)size > (uint64_t)PTRDIFF_MAX) return NULL;
    HANDLE section = CreateFileMappingW(nock_windows_handle(fd), NULL, PAGE_READONLY,
                                        (DWORD)(size >> 32), (DWORD)size, NULL);
    const uint8_t *start =
        section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, (size_t)size) : NULL;
    if (!start) nock_windows_failed();
    if (section) CloseHandle(section);
    return start;
}

void nock_input_file_unmap(const uint8_t *start, int64_t size) {
    (void)size;
    UnmapViewOfFile(start);
}
#endif
