#include "os/readiness.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

/* A pipe cannot be waited for without reading it, so it is asked every millisecond. */
bool nock_fd_is_ready(int fd, int milliseconds) {
    HANDLE handle = nock_windows_handle(fd);
    if (GetFileType(handle) != FILE_TYPE_PIPE) return GetFileType(handle) == FILE_TYPE_DISK;
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)milliseconds;
    for (DWORD waiting; PeekNamedPipe(handle, NULL, 0, NULL, &waiting, NULL); Sleep(1))
        if (waiting || GetTickCount64() >= deadline) return waiting > 0;
    return GetLastError() == ERROR_BROKEN_PIPE;
}
#endif
