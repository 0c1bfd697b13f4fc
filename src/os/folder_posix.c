#include "os/folder.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

bool nock_os_is_folder(const char *path, nock_folder_id *id) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) return false;
    *id = (nock_folder_id){status.st_dev, status.st_ino};
    return true;
}

int nock_os_list_folder(const char *path, bool (*visit)(void *context, const char *name),
                        void *context) {
    DIR *folder = opendir(path);
    if (!folder) return errno;
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(folder); // NOLINT(concurrency-mt-unsafe): no other thread has this stream
    } while (entry && visit(context, entry->d_name));
    int result = entry ? 0 : errno;
    closedir(folder);
    return result;
}
#endif
