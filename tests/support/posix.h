/* The POSIX calls that tests make, on every platform. Where one is missing, it is either made of
 * the platform's own calls or skips the test that reaches it, with a message. */
#ifndef NOCK_TESTS_SUPPORT_POSIX_H
#define NOCK_TESTS_SUPPORT_POSIX_H

#include "os/platform.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if !NOCK_WASI
#include <pthread.h>
#endif

/* Ends the running test as skipped, and says what this platform or build lacks. */
void skip_without(const char *what);

static inline void skip_unless(bool is_there, const char *what) {
    if (!is_there) skip_without(what);
}

/* Wine keeps a file's name until it is closed, and does not say that it is to go. */
#define CAN_REMOVE_OPEN_FILES (!NOCK_WINDOWS)
#define HAS_FILE_LOCKS (!NOCK_WASI)
#define CAN_MAP_FILES (!NOCK_WASI)

/* Windows may refuse to cut a mapped file; os/test_files.c checks what an append does then. */
#define mapped_if_it_can_be_cut (NOCK_WINDOWS ? nock_source_path : nock_source_mapped)

/* Whether a descriptor that only writes leads to one that can read the file too. */
#if NOCK_LINUX || NOCK_WINDOWS || defined(F_GETPATH) || defined(F_KINFO)
#define CAN_REOPEN_FILES true
#else
#define CAN_REOPEN_FILES false
#endif

/* The same as an expression, in place of a call. It uses the call's arguments, to keep warnings
 * away. */
int lacking(const char *what, ...);

#if NOCK_POSIX
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#else
#include "support/posix_missing.h"
#endif

#if !NOCK_WITH_THREADS
#define pthread_create(...) lacking("threads", __VA_ARGS__)
#endif

/* The name under which the C library has a call that takes a file's offset. */
#ifdef __GLIBC__
#define WITH_LARGE_FILES(name) name##64
#else
#define WITH_LARGE_FILES(name) name
#endif

/* Zeros that take no memory until they are touched, or else the test is skipped. */
void *map_zeros(int64_t size);

/* Zeros that forked children can change for their parent, or else the test is skipped. */
void *share_with_children(int64_t size);
void unmap_memory(void *start, int64_t size);

/* A path that takes any bytes and keeps none. */
#if NOCK_WINDOWS
#define NULL_DEVICE "NUL"
#else
#define NULL_DEVICE "/dev/null"
#endif

/* What tells a file from the others in its folder. */
uint64_t file_number(const char *path);

#endif
