#include "os/rewrite.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

#include <winternl.h>

int nock_fd_for_rewriting(int fd) {
    enum { BOTH = FILE_READ_DATA | FILE_WRITE_DATA };
    HANDLE handle = nock_windows_handle(fd);
    PUBLIC_OBJECT_BASIC_INFORMATION rights;
    if (NtQueryObject(handle, ObjectBasicInformation, &rights, sizeof rights, NULL) >= 0 &&
        (rights.GrantedAccess & BOTH) == BOTH)
        return fd;
    return nock_windows_descriptor(
        ReOpenFile(handle, GENERIC_READ | GENERIC_WRITE, NOCK_SHARE_ALL, 0));
}
#endif
