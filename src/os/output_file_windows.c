#include "os/output_file.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

#include <stdio.h>
#include <wchar.h>

int nock_path_folder_length(const char *path) {
    const char *separator = strrchr(path, '\\');
    return separator ? (int)(separator - path) + 1 : 0;
}

static void follow_links(nock_windows_path *path) {
    DWORD attributes = GetFileAttributesW(path->text);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return;
    HANDLE handle = nock_windows_open(path, FILE_READ_ATTRIBUTES);
    if (handle == INVALID_HANDLE_VALUE) return;
    nock_windows_path end;
    DWORD length = GetFinalPathNameByHandleW(handle, end.text, ARRAYSIZE(end.text), 0);
    if (length && length < ARRAYSIZE(end.text)) *path = end;
    CloseHandle(handle);
}

bool nock_path_resolve(const char *given, char path[NOCK_PATH_BYTES], int *descriptor) {
    nock_windows_path wide;
    if (descriptor) *descriptor = -1;
    if (!nock_windows_path_of(given, &wide)) return false;
    if (!nock_windows_is_device(&wide)) follow_links(&wide);
    return nock_windows_to_utf8(wide.text, path, NOCK_PATH_BYTES);
}

bool nock_stamp_path(const char *path, nock_file_stamp *stamp) {
    nock_windows_status status;
    if (!nock_windows_describe_path(path, &status)) return false;
    *stamp = status.stamp;
    return true;
}

bool nock_stamp_fd(int fd, nock_file_stamp *stamp) {
    nock_windows_status status;
    if (!nock_windows_describe(nock_windows_handle(fd), &status)) return false;
    *stamp = status.stamp;
    return true;
}

static HANDLE open_handle(const nock_windows_path *path, nock_open_mode mode) {
    if (mode == NOCK_OPEN_CREATE_PRIVATE)
        return nock_windows_create_private(path, FILE_ATTRIBUTE_NORMAL);
    HANDLE handle = CreateFileW(
        path->text, mode == NOCK_OPEN_WRITE ? GENERIC_WRITE : GENERIC_READ | GENERIC_WRITE,
        NOCK_SHARE_ALL, NULL, mode == NOCK_OPEN_CREATE ? CREATE_NEW : OPEN_EXISTING,
        FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle != INVALID_HANDLE_VALUE) return handle;
    nock_windows_failed();
    DWORD attributes = errno == EACCES ? GetFileAttributesW(path->text) : INVALID_FILE_ATTRIBUTES;
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY)
        errno = EISDIR;
    return handle;
}

int nock_file_open(const char *path, nock_open_mode mode) {
    nock_windows_path wide;
    return nock_windows_path_of(path, &wide) ? nock_windows_descriptor(open_handle(&wide, mode))
                                             : -1;
}

int nock_file_create_unnamed(const char *path, nock_open_mode mode) {
    (void)path, (void)mode;
    errno = ENOSYS;
    return -1;
}

bool nock_file_give_name(int fd, const char *path) {
    (void)fd, (void)path;
    errno = ENOSYS;
    return false;
}

/* NTFS can replace a file that is open, since Windows 10 version 1709. Not every compiler's headers
 * have the names for that. */
static bool rename_as_posix_does(const nock_windows_path *from, const nock_windows_path *to) {
    enum { RENAME_INFO_EX = 22, REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2 };
    struct {
        DWORD flags;
        HANDLE folder;
        DWORD name_bytes;
        nock_windows_path name;
    } request = {REPLACE_IF_EXISTS | POSIX_SEMANTICS, NULL,
                 (DWORD)(wcslen(to->text) * sizeof(wchar_t)), *to};
    HANDLE handle = nock_windows_open(from, DELETE);
    if (handle == INVALID_HANDLE_VALUE) return false;
    bool is_renamed = SetFileInformationByHandle(handle, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                                 &request, sizeof request) ||
                      nock_windows_failed();
    CloseHandle(handle);
    return is_renamed;
}

static bool try_to_rename(const nock_windows_path *from, const nock_windows_path *to,
                          bool replaces) {
    if (replaces && rename_as_posix_does(from, to)) return true;
    if (replaces && errno == EBUSY) return false;
    return MoveFileExW(from->text, to->text, replaces ? MOVEFILE_REPLACE_EXISTING : 0) ||
           nock_windows_failed();
}

/* Virus scanners and indexers hold a file for a moment after it has been written. */
static bool rename_patiently(const char *from, const char *to, bool replaces) {
    enum { LONGEST_PAUSE = 512 };
    nock_windows_path wide_from, wide_to;
    if (!nock_windows_path_of(from, &wide_from) || !nock_windows_path_of(to, &wide_to))
        return false;
    for (DWORD pause = 1; !try_to_rename(&wide_from, &wide_to, replaces); pause *= 2) {
        if (errno != EBUSY || pause > LONGEST_PAUSE) return false;
        Sleep(pause);
    }
    return true;
}

/* The older call says that access is denied if the file to be replaced is open. */
bool nock_file_rename(const char *from, const char *to) {
    if (rename_patiently(from, to, true)) return true;
    if (errno == EACCES) errno = ETXTBSY;
    return false;
}

bool nock_file_rename_to_new(const char *from, const char *to) {
    return rename_patiently(from, to, false);
}

/* Unlike DeleteFileW(), this works on a file that is mapped. */
void nock_file_remove(const char *path) {
    nock_windows_path wide;
    if (!nock_windows_path_of(path, &wide)) return;
    HANDLE handle = CreateFileW(wide.text, DELETE, NOCK_SHARE_ALL, NULL, OPEN_EXISTING,
                                FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
}

/* A lock keeps readers from its bytes too, so it is on a byte that no file reaches. */
static OVERLAPPED locked_byte(void) {
    return (OVERLAPPED){.Offset = UINT32_MAX - 1, .OffsetHigh = INT32_MAX};
}

bool nock_file_try_lock(int fd) {
    OVERLAPPED where = locked_byte();
    return LockFileEx(nock_windows_handle(fd), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY,
                      0, 1, 0, &where) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

bool nock_file_renew_lock(int fd) {
    (void)fd;
    return true;
}

void nock_file_unlock(int fd) {
    OVERLAPPED where = locked_byte();
    UnlockFileEx(nock_windows_handle(fd), 0, 1, 0, &where);
}

int nock_file_duplicate(int fd) {
    (void)fd;
    errno = ENOSYS;
    return -1;
}

bool nock_file_close(int fd) { return _close(fd) == 0; }

bool nock_file_check_writes(int fd) {
    (void)fd;
    return true;
}

void nock_file_preallocate(int fd, int64_t offset, int64_t size) {
    (void)fd, (void)offset, (void)size;
}

/* Not every file system can flush a folder, and not every user may. */
bool nock_file_sync_folder(const char *path) {
    char folder[NOCK_PATH_BYTES];
    nock_windows_path wide;
    (void)snprintf(folder, sizeof folder, "%.*s", nock_path_folder_length(path), path);
    if (!nock_windows_path_of(folder, &wide)) return false;
    HANDLE handle = nock_windows_open(&wide, FILE_APPEND_DATA);
    if (handle == INVALID_HANDLE_VALUE) return errno == EACCES || errno == EBUSY;
    bool is_synced = FlushFileBuffers(handle) || nock_windows_failed();
    CloseHandle(handle);
    return is_synced || errno == EACCES || errno == ENOSYS || errno == EINVAL;
}
#endif
