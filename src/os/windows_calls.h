/* What the files of this folder share on Windows. Descriptors are those of the C runtime, and the
 * work is done on the handles behind them. */
#ifndef NOCK_OS_WINDOWS_CALLS_H
#define NOCK_OS_WINDOWS_CALLS_H

#include "os/output_file.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <io.h>

enum { NOCK_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* Sets errno to what GetLastError() means, and returns false. */
bool nock_windows_failed(void);

/* INVALID_HANDLE_VALUE if the descriptor is not open, which makes the next call fail with EBADF. */
HANDLE nock_windows_handle(int fd);

/* Takes a handle over, or passes on the failure that gave INVALID_HANDLE_VALUE. */
int nock_windows_descriptor(HANDLE handle);

/* An absolute path in UTF-16, with the prefix that lifts the limit of 260 characters if need be. */
typedef struct nock_windows_path {
    wchar_t text[NOCK_PATH_BYTES];
} nock_windows_path;

bool nock_windows_path_of(const char *path, nock_windows_path *wide);
bool nock_windows_to_utf8(const wchar_t *wide, char *text, int64_t capacity);

/* Pipes and devices are told by their names, since opening a pipe connects to it. */
bool nock_windows_is_device(const nock_windows_path *path);
bool nock_windows_is_pipe(const nock_windows_path *path);

/* Opens a file or folder that exists, and lets others read, write, rename and remove it. */
HANDLE nock_windows_open(const nock_windows_path *path, DWORD access);

typedef struct nock_windows_status {
    nock_file_stamp stamp;
    bool is_folder, is_pipe;
} nock_windows_status;

bool nock_windows_describe(HANDLE handle, nock_windows_status *status);
bool nock_windows_describe_path(const char *path, nock_windows_status *status);

/* Creates a file that only this process's user may open. */
HANDLE nock_windows_create_private(const nock_windows_path *path, DWORD flags);

#endif
