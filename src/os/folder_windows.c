#include "os/folder.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

#include <stdio.h>

bool nock_os_is_folder(const char *path, nock_folder_id *id) {
    nock_windows_status status;
    if (!nock_windows_describe_path(path, &status) || !status.is_folder) return false;
    *id = (nock_folder_id){status.stamp.device, status.stamp.number};
    return true;
}

int nock_os_list_folder(const char *path, bool (*visit)(void *context, const char *name),
                        void *context) {
    char text[NOCK_PATH_BYTES];
    nock_windows_path pattern;
    if (snprintf(text, sizeof text, "%s\\*", path) >= (int)sizeof text) return ENAMETOOLONG;
    if (!nock_windows_path_of(text, &pattern)) return errno;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern.text, &entry);
    bool has_entry = search != INVALID_HANDLE_VALUE;
    while (has_entry && nock_windows_to_utf8(entry.cFileName, text, sizeof text) &&
           visit(context, text))
        has_entry = FindNextFileW(search, &entry);
    bool is_whole = has_entry || GetLastError() == ERROR_NO_MORE_FILES ||
                    GetLastError() == ERROR_FILE_NOT_FOUND || nock_windows_failed();
    if (search != INVALID_HANDLE_VALUE) FindClose(search);
    return is_whole ? 0 : errno;
}
#endif
