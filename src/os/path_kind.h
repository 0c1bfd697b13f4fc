/* What a path names, found without opening it. */
#ifndef NOCK_OS_PATH_KIND_H
#define NOCK_OS_PATH_KIND_H

typedef enum nock_path_kind {
    NOCK_PATH_FILE,       /* a regular file, or nothing: opening it again gives the same */
    NOCK_PATH_NAMED_PIPE, /* opening it waits for a writer */
    NOCK_PATH_OTHER       /* a device, or the name of a pipe that is open already */
} nock_path_kind;

nock_path_kind nock_path_kind_of(const char *path);

#endif
