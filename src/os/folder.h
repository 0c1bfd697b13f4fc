/* Listing a folder. Calls return 0 or an errno. */
#ifndef NOCK_OS_FOLDER_H
#define NOCK_OS_FOLDER_H

#include <stdbool.h>
#include <stdint.h>

/* What tells a folder from every other, whatever path leads to it. */
typedef struct nock_folder_id {
    uint64_t device, inode;
} nock_folder_id;

/* Whether the path leads to a folder, through any links. If so, it sets `*id`. */
bool nock_os_is_folder(const char *path, nock_folder_id *id);

/* Calls `visit` with each name in the folder, in no order, until that returns false. */
int nock_os_list_folder(const char *path, bool (*visit)(void *context, const char *name),
                        void *context);

#endif
