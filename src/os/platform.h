/* Which system this is. Every file of this folder is compiled everywhere, and those for other
 * systems come out empty. Defining NOCK_PLAIN_POSIX leaves out the calls that only Linux has, so
 * that it runs what macOS and the BSDs do. */
#ifndef NOCK_OS_PLATFORM_H
#define NOCK_OS_PLATFORM_H

#if defined(_WIN32)
#define NOCK_WINDOWS 1
#else
#define NOCK_WINDOWS 0
#endif

/* WASI has the file calls of POSIX, but no signals, processes, mappings, locks or permissions. */
#if defined(__wasi__)
#define NOCK_WASI 1
#else
#define NOCK_WASI 0
#endif

#define NOCK_POSIX (!NOCK_WINDOWS && !NOCK_WASI)

#if defined(__linux__) && !defined(NOCK_PLAIN_POSIX)
#define NOCK_LINUX 1
#else
#define NOCK_LINUX 0
#endif

#ifndef NOCK_WITH_THREADS
#define NOCK_WITH_THREADS (!NOCK_WASI)
#endif

/* Keeps a file from being empty, which C forbids. */
typedef int nock_platform_placeholder;

#endif
