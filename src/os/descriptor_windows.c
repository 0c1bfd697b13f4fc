#include "os/descriptor.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/process.h"
#include "os/windows_calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* Larger transfers fail on some network drives. */
enum { MOST_AT_ONCE = 16 << 20 };

static DWORD part_of(int64_t size) { return size < MOST_AT_ONCE ? (DWORD)size : MOST_AT_ONCE; }

static bool is_end_of_input(void) {
    return GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE;
}

/* Wine calls a pipe of Linux one too, but ends it as it does a file. */
static bool is_open_pipe(HANDLE handle) {
    return GetFileType(handle) == FILE_TYPE_PIPE &&
           PeekNamedPipe(handle, NULL, 0, NULL, NULL, NULL);
}

int64_t nock_fd_read(int fd, void *buffer, int64_t size) {
    HANDLE handle = nock_windows_handle(fd);
    DWORD got = 0;
    /* A pipe gives no bytes when its writer has written none, which is not its end. */
    while (ReadFile(handle, buffer, part_of(size), &got, NULL) || GetLastError() == ERROR_MORE_DATA)
        if (got || !size || !is_open_pipe(handle)) return got;
    if (is_end_of_input()) return 0;
    nock_windows_failed();
    return -1;
}

static int64_t transfer(HANDLE handle, char *bytes, int64_t size, int64_t offset, bool writes) {
    int64_t done = 0;
    for (DWORD moved = 1; moved && done < size; done += moved) {
        uint64_t at = (uint64_t)(offset + done);
        OVERLAPPED where = {.Offset = (DWORD)at, .OffsetHigh = (DWORD)(at >> 32)};
        if (writes ? WriteFile(handle, bytes + done, part_of(size - done), &moved, &where)
                   : ReadFile(handle, bytes + done, part_of(size - done), &moved, &where))
            continue;
        if (!writes && is_end_of_input()) break;
        nock_windows_failed();
        return -1;
    }
    return done;
}

/* A transfer at an offset moves the handle's position, so that is put back. Threads take turns, as
 * Windows makes them do on one handle in any case. */
static int64_t transfer_at(int fd, char *bytes, int64_t size, int64_t offset, bool writes) {
    static SRWLOCK turns[64];
    SRWLOCK *turn = &turns[(unsigned)fd % ARRAYSIZE(turns)];
    HANDLE handle = nock_windows_handle(fd);
    LARGE_INTEGER position;
    int64_t done = -1;
    AcquireSRWLockExclusive(turn);
    if (SetFilePointerEx(handle, (LARGE_INTEGER){.QuadPart = 0}, &position, FILE_CURRENT)) {
        done = transfer(handle, bytes, size, offset, writes);
        SetFilePointerEx(handle, position, NULL, FILE_BEGIN);
    } else {
        nock_windows_failed();
    }
    ReleaseSRWLockExclusive(turn);
    return done;
}

int64_t nock_fd_read_at(int fd, void *buffer, int64_t size, int64_t offset) {
    return transfer_at(fd, buffer, size, offset, false);
}

bool nock_fd_write_at(int fd, const void *bytes, int64_t size, int64_t offset) {
    int64_t done = transfer_at(fd, (char *)bytes, size, offset, true);
    if (done >= 0 && done < size) errno = ENOSPC;
    return done == size;
}

static bool write_all(int fd, const char *bytes, int64_t size) {
    for (int put; size > 0; bytes += put, size -= put) {
        SetLastError(NO_ERROR);
        errno = ENOSPC;
        put = _write(fd, bytes, part_of(size));
        /* The runtime's own errno does not tell a closed pipe. */
        if (put <= 0) return GetLastError() != NO_ERROR && nock_windows_failed();
    }
    return true;
}

/* Only the runtime knows whether a descriptor appends, so these writes go through it. It must not
 * change line ends meanwhile. */
bool nock_fd_write_parts(int fd, nock_fd_part *parts, int64_t count) {
    errno = EBADF;
    if (nock_windows_handle(fd) == INVALID_HANDLE_VALUE) return false;
    int mode = _setmode(fd, _O_BINARY);
    while (count && write_all(fd, parts->bytes, (int64_t)parts->size)) parts++, count--;
    if (mode != _O_BINARY) _setmode(fd, mode);
    return !count;
}

bool nock_fd_write(int fd, const void *bytes, int64_t size) {
    return nock_fd_write_parts(fd, &(nock_fd_part){bytes, (size_t)size}, 1);
}

bool nock_fd_write_quietly(int fd, nock_fd_part *parts, int64_t count) {
    return nock_fd_write_parts(fd, parts, count);
}

bool nock_fd_seek(int fd, int64_t position) {
    HANDLE handle = nock_windows_handle(fd);
    errno = handle == INVALID_HANDLE_VALUE ? EBADF : ESPIPE;
    if (GetFileType(handle) != FILE_TYPE_DISK) return false;
    return SetFilePointerEx(handle, (LARGE_INTEGER){.QuadPart = position}, NULL, FILE_BEGIN) ||
           nock_windows_failed();
}

bool nock_fd_resize(int fd, int64_t size) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = size};
    return SetFileInformationByHandle(nock_windows_handle(fd), FileEndOfFileInfo, &end, sizeof end)
               ? nock_fd_seek(fd, size)
               : nock_windows_failed();
}

/* Flushing a pipe would wait for its reader. */
bool nock_fd_sync(int fd) {
    HANDLE handle = nock_windows_handle(fd);
    DWORD type = GetFileType(handle);
    return type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR || FlushFileBuffers(handle) ||
           nock_windows_failed();
}

const char *nock_scratch_folder(void) {
    static _Thread_local char folder[3 * (MAX_PATH + 2)];
    wchar_t wide[MAX_PATH + 2];
    return GetTempPathW(ARRAYSIZE(wide), wide) && nock_windows_to_utf8(wide, folder, sizeof folder)
               ? folder
               : ".";
}

int nock_fd_scratch(void) {
    char path[NOCK_PATH_BYTES + 32];
    nock_windows_path wide;
    (void)snprintf(path, sizeof path, "%s/nock-%016llx", nock_scratch_folder(),
                   (unsigned long long)nock_random_bits());
    if (!nock_windows_path_of(path, &wide)) return -1;
    return nock_windows_descriptor(
        nock_windows_create_private(&wide, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE));
}
#endif
