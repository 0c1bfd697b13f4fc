/* The part of support/posix.h that is for Windows and WASI. */
#ifndef NOCK_TESTS_SUPPORT_POSIX_MISSING_H
#define NOCK_TESTS_SUPPORT_POSIX_MISSING_H

#define fork() lacking("fork")
#define waitpid(...) lacking("fork", __VA_ARGS__)
#define wait(status) lacking("fork", status)
#define kill(...) lacking("signals", __VA_ARGS__)
#define alarm(seconds) ((void)(seconds))
#define WIFEXITED(status) ((status) >= 0)
#define WIFSIGNALED(status) ((status) < 0)
#define WEXITSTATUS(status) (status)
#define WTERMSIG(status) (-(status))

#define mkfifo(...) lacking("named pipes in folders", __VA_ARGS__)
#define socketpair(domain, type, protocol, ends) lacking("socket pairs", ends)
#define ioctl(fd, request, result) lacking("ioctl", fd, result)
#define chmod(...) lacking("file modes", __VA_ARGS__)

typedef int64_t rlim_t;
struct rlimit {
    rlim_t rlim_cur, rlim_max;
};
#define getrlimit(resource, ...) lacking("resource limits", __VA_ARGS__)
#define setrlimit(resource, ...) lacking("resource limits", __VA_ARGS__)

char *make_temporary_folder(char *name);
#define mkdtemp make_temporary_folder

#if NOCK_WASI
#define pipe(ends) lacking("pipes", ends)
#define dup(fd) lacking("dup", fd)
#define dup2(...) lacking("dup", __VA_ARGS__)
#define getpid() 1
#define pthread_t int
#define pthread_self() 0
#define pthread_equal(a, b) ((a) == (b))
#define pthread_join(...) lacking("threads", __VA_ARGS__)

/* Runs a test until it returns or is skipped. */
void run_skippable(void (*test)(void **), void **state);
#else
#define SIGKILL 9
#define SIGXFSZ 25
#define O_CLOEXEC O_NOINHERIT
#define O_NONBLOCK 0
#define symlink(...) lacking("symbolic links for every user", __VA_ARGS__)
#define utimensat(folder, ...) lacking("utimensat", __VA_ARGS__)
#define lstat stat
#define S_ISLNK(mode) ((void)(mode), false)
#define mkdir(path, mode) mkdir(path)
#define pipe(ends) _pipe(ends, 1 << 16, O_BINARY)
#define setenv(name, value, replaces) _putenv_s(name, value)
#define unsetenv(name) _putenv_s(name, "")
#define gmtime_r(...) (lacking("a gmtime() for every year", __VA_ARGS__) ? NULL : "")

/* These share a file with others as POSIX does, and as the runtime's own do not. */
int open_shared(const char *path, int flags, ...);
FILE *fopen_shared(const char *path, const char *mode);
int rename_shared(const char *from, const char *to);
int remove_shared(const char *path);
#define open open_shared
#define fopen fopen_shared
#define rename rename_shared
#define remove remove_shared
#define unlink remove_shared

ssize_t pread(int fd, void *bytes, size_t size, int64_t offset);
ssize_t pwrite(int fd, const void *bytes, size_t size, int64_t offset);
#undef ftruncate
int resize_file(int fd, int64_t size);
#define ftruncate resize_file
void *memmem(const void *bytes, size_t size, const void *sought, size_t sought_size);
char *stpcpy(char *to, const char *from);
#endif

#endif
