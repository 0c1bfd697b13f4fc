#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

#include <fcntl.h>
#include <stdlib.h>
#include <wchar.h>

static int errno_for(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_NETWORK_ACCESS_DENIED: return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_PIPE_BUSY: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED: return EPIPE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT: return ENOMEM;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_INVALID_PARAMETER:
    case ERROR_NEGATIVE_SEEK: return EINVAL;
    case ERROR_INVALID_FUNCTION:
    case ERROR_NOT_SUPPORTED:
    case ERROR_CALL_NOT_IMPLEMENTED: return ENOSYS;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER: return ENAMETOOLONG;
    case ERROR_INVALID_HANDLE: return EBADF;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_NOT_SAME_DEVICE: return EXDEV;
    case ERROR_FILE_TOO_LARGE: return EFBIG;
    case ERROR_CANT_RESOLVE_FILENAME: return ELOOP;
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_OPERATION_ABORTED: return ECANCELED;
    default: return EIO;
    }
}

bool nock_windows_failed(void) {
    errno = errno_for(GetLastError());
    return false;
}

#ifdef _UCRT
/* Older MinGW headers lack this. */
_CRTIMP _invalid_parameter_handler
    _set_thread_local_invalid_parameter_handler(_invalid_parameter_handler);

static void carry_on(const wchar_t *expression, const wchar_t *function, const wchar_t *file,
                     unsigned line, uintptr_t reserved) {
    (void)expression, (void)function, (void)file, (void)line, (void)reserved;
}

/* By default this runtime ends the process when it is given a descriptor that is not open. */
static intptr_t look_up_handle(int fd) {
    _invalid_parameter_handler before = _set_thread_local_invalid_parameter_handler(carry_on);
    intptr_t handle = _get_osfhandle(fd);
    _set_thread_local_invalid_parameter_handler(before);
    return handle;
}
#else
static intptr_t look_up_handle(int fd) { return _get_osfhandle(fd); }
#endif

/* A standard descriptor without a stream has the handle -2. */
HANDLE nock_windows_handle(int fd) {
    intptr_t handle = look_up_handle(fd);
    return handle == -2 ? INVALID_HANDLE_VALUE : (HANDLE)handle;
}

int nock_windows_descriptor(HANDLE handle) {
    if (handle == INVALID_HANDLE_VALUE) return -1;
    int fd = _open_osfhandle((intptr_t)handle, _O_NOINHERIT);
    if (fd >= 0) return fd;
    CloseHandle(handle);
    errno = EMFILE;
    return -1;
}

static bool starts_with(const wchar_t *text, const wchar_t *start) {
    return _wcsnicmp(text, start, wcslen(start)) == 0;
}

/* Windows takes a path with the prefix as it is, so it is made absolute and plain first. */
bool nock_windows_path_of(const char *path, nock_windows_path *wide) {
    enum { PREFIX_ROOM = 8, ROOM = NOCK_PATH_BYTES - PREFIX_ROOM, LONGEST_PLAIN = MAX_PATH - 13 };
    nock_windows_path given;
    errno = ENOENT;
    if (!*path) return false;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given.text, ROOM))
        return nock_windows_failed();
    wchar_t *text = wide->text;
    if (starts_with(given.text, L"\\\\?\\")) {
        /* Only in this form does a name keep a dot or a space at its end. */
        wcscpy(text, given.text);
        while ((text = wcschr(text, L'/'))) *text = L'\\';
        return true;
    }
    DWORD length = GetFullPathNameW(given.text, ROOM, text, NULL);
    if (!length) return nock_windows_failed();
    errno = ENAMETOOLONG;
    if (length >= ROOM) return false;
    if (length <= LONGEST_PLAIN || starts_with(text, L"\\\\?\\") || starts_with(text, L"\\\\.\\"))
        return true;
    bool is_share = starts_with(text, L"\\\\");
    const wchar_t *prefix = is_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    wmemmove(text + wcslen(prefix), text + is_share, length + 1 - is_share);
    wmemcpy(text, prefix, wcslen(prefix));
    return true;
}

bool nock_windows_to_utf8(const wchar_t *wide, char *text, int64_t capacity) {
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)capacity, NULL, NULL) ||
           nock_windows_failed();
}

bool nock_windows_is_pipe(const nock_windows_path *path) {
    if (!starts_with(path->text, L"\\\\")) return false;
    const wchar_t *after_machine = wcschr(path->text + 2, L'\\');
    return after_machine && starts_with(after_machine, L"\\pipe\\");
}

/* Names such as NUL have become \\.\NUL. A path on a drive may start the same way. */
bool nock_windows_is_device(const nock_windows_path *path) {
    return nock_windows_is_pipe(path) ||
           (starts_with(path->text, L"\\\\.\\") && !wcschr(path->text + 4, L'\\'));
}

HANDLE nock_windows_open(const nock_windows_path *path, DWORD access) {
    HANDLE handle = CreateFileW(path->text, access, NOCK_SHARE_ALL, NULL, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE) nock_windows_failed();
    return handle;
}

static uint64_t joined(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }

/* ReFS numbers its files with 128 bits, of which the short number is not unique. */
static uint64_t file_number(HANDLE handle, const BY_HANDLE_FILE_INFORMATION *found) {
    FILE_ID_INFO id;
    uint64_t halves[2];
    if (!GetFileInformationByHandleEx(handle, FileIdInfo, &id, sizeof id))
        return joined(found->nFileIndexHigh, found->nFileIndexLow);
    memcpy(halves, &id.FileId, sizeof halves);
    return halves[0] + halves[1] * UINT64_C(0x9E3779B97F4A7C15);
}

bool nock_windows_describe(HANDLE handle, nock_windows_status *status) {
    enum { TICKS_A_SECOND = 10000000, NANOSECONDS_A_TICK = 100 };
    DWORD type = GetFileType(handle);
    if (type == FILE_TYPE_UNKNOWN && GetLastError() != NO_ERROR) return nock_windows_failed();
    *status = (nock_windows_status){.stamp.has_name = true, .is_pipe = type == FILE_TYPE_PIPE};
    if (type != FILE_TYPE_DISK) return true;
    BY_HANDLE_FILE_INFORMATION found;
    FILE_STANDARD_INFO links;
    if (!GetFileInformationByHandle(handle, &found) ||
        !GetFileInformationByHandleEx(handle, FileStandardInfo, &links, sizeof links))
        /* Wine cannot describe a file that a Linux shell has opened, so that is used as a pipe is.
         */
        return GetLastError() == ERROR_INVALID_HANDLE || nock_windows_failed();
    uint64_t ticks =
        joined(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime);
    status->is_folder = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    status->stamp = (nock_file_stamp){
        .device = found.dwVolumeSerialNumber,
        .number = file_number(handle, &found),
        .size = (int64_t)joined(found.nFileSizeHigh, found.nFileSizeLow),
        .modified_seconds = (int64_t)(ticks / TICKS_A_SECOND),
        .modified_nanoseconds = (int64_t)(ticks % TICKS_A_SECOND * NANOSECONDS_A_TICK),
        .is_regular = !status->is_folder,
        .has_name = links.NumberOfLinks > 0 && !links.DeletePending};
    return true;
}

bool nock_windows_describe_path(const char *path, nock_windows_status *status) {
    nock_windows_path wide;
    if (!nock_windows_path_of(path, &wide)) return false;
    *status = (nock_windows_status){.stamp.has_name = true, .is_pipe = nock_windows_is_pipe(&wide)};
    if (nock_windows_is_device(&wide)) return true;
    HANDLE handle = nock_windows_open(&wide, FILE_READ_ATTRIBUTES);
    if (handle == INVALID_HANDLE_VALUE) return false;
    bool is_described = nock_windows_describe(handle, status);
    CloseHandle(handle);
    return is_described;
}
#endif
