#include "system.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <winternl.h>

/* Everything that this file allocates for the arguments stays until the process ends. */
static void *resized(void *memory, size_t count, size_t size) {
    memory = realloc(memory, count * size);
    if (memory) return memory;
    write_error("nock: out of memory\n");
    _Exit(EXIT_FAILURE);
}

static char *to_utf8(const wchar_t *wide) {
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = resized(NULL, (size_t)size, 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

static wchar_t *to_utf16(const char *text) {
    int size = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = resized(NULL, (size_t)size, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, size);
    return wide;
}

/* An absolute path with the prefix that lifts the limit of 260 characters. A device has its own. */
static wchar_t *long_path(const char *path) {
    enum { PREFIX_ROOM = 8 };
    wchar_t *given = to_utf16(path);
    DWORD size = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *full = resized(NULL, size + PREFIX_ROOM, sizeof *full);
    if (!size || GetFullPathNameW(given, size, full, NULL) >= size) *full = 0;
    free(given);
    if (!*full || !wcsncmp(full, L"\\\\?\\", 4) || !wcsncmp(full, L"\\\\.\\", 4)) return full;
    bool is_share = !wcsncmp(full, L"\\\\", 2);
    const wchar_t *prefix = is_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    wmemmove(full + wcslen(prefix), full + is_share, wcslen(full) + 1 - is_share);
    return wmemcpy(full, prefix, wcslen(prefix));
}

static HANDLE handle_of(int fd) { return (HANDLE)_get_osfhandle(fd); }

bool is_device(const char *path) {
    wchar_t *full = long_path(path);
    bool found = !wcsncmp(full, L"\\\\.\\", 4) && !wcschr(full + 4, L'\\');
    free(full);
    return found;
}

typedef BY_HANDLE_FILE_INFORMATION file_status;

static bool describe(HANDLE handle, file_status *status) {
    return GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, status);
}

/* Opening a pipe would connect to it. */
static bool describe_path(const char *path, DWORD flags, file_status *status) {
    wchar_t *full = long_path(path);
    HANDLE handle = !_wcsnicmp(full, L"\\\\.\\pipe\\", 9)
                        ? INVALID_HANDLE_VALUE
                        : CreateFileW(full, FILE_READ_ATTRIBUTES,
                                      FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                      OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, NULL);
    free(full);
    if (handle == INVALID_HANDLE_VALUE) return false;
    bool found = describe(handle, status);
    CloseHandle(handle);
    return found;
}

static bool find_regular_file(file_name file, file_status *status) {
    bool found = strcmp(file.path, "-") == 0 ? describe(handle_of(file.standard), status)
                                             : describe_path(file.path, 0, status);
    return found && !(status->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
}

static bool is_same(const file_status *a, const file_status *b) {
    return a->dwVolumeSerialNumber == b->dwVolumeSerialNumber &&
           a->nFileIndexHigh == b->nFileIndexHigh && a->nFileIndexLow == b->nFileIndexLow;
}

int64_t regular_file_size(file_name file) {
    file_status status;
    if (!find_regular_file(file, &status)) return -1;
    return (int64_t)status.nFileSizeHigh << 32 | status.nFileSizeLow;
}

bool may_map_inputs(void) { return false; }

bool file_exists(const char *path) {
    return is_device(path) || describe_path(path, 0, &(file_status){0});
}

bool is_folder(const char *path) {
    file_status status;
    return describe_path(path, 0, &status) && status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
}

bool is_same_regular_file(file_name a, file_name b) {
    file_status first, second;
    return find_regular_file(a, &first) && find_regular_file(b, &second) &&
           is_same(&first, &second);
}

bool is_same_name(const char *a, const char *b) {
    file_status first, second;
    return strcmp(a, b) == 0 || (describe_path(a, FILE_FLAG_OPEN_REPARSE_POINT, &first) &&
                                 describe_path(b, FILE_FLAG_OPEN_REPARSE_POINT, &second) &&
                                 is_same(&first, &second) && first.nNumberOfLinks == 1);
}

/* _isatty() is true of NUL too. */
bool is_terminal(int fd) { return GetConsoleMode(handle_of(fd), &(DWORD){0}); }

bool names_standard_output(const char *path) {
    file_status named, ours;
    return describe_path(path, 0, &named) && describe(handle_of(STANDARD_OUTPUT_FD), &ours) &&
           is_same(&named, &ours);
}

bool names_our_terminal(const char *path) {
    return !_stricmp(path, "CON") || !_stricmp(path, "CONOUT$");
}

/* A line that fills the last column makes the older console start another. */
int terminal_columns(void) {
    CONSOLE_SCREEN_BUFFER_INFO info;
    if (!GetConsoleScreenBufferInfo(handle_of(STANDARD_OUTPUT_FD), &info)) return 0;
    return info.srWindow.Right - info.srWindow.Left;
}

bool is_in_foreground(void) { return true; }

bool standard_output_can_seek(void) {
    return GetFileType(handle_of(STANDARD_OUTPUT_FD)) == FILE_TYPE_DISK;
}

/* The end of the input counts too, as a read would not wait for it. */
bool standard_input_has_bytes(void) {
    HANDLE input = handle_of(STANDARD_INPUT_FD);
    DWORD waiting;
    if (GetFileType(input) != FILE_TYPE_PIPE) return !is_terminal(STANDARD_INPUT_FD);
    return !PeekNamedPipe(input, NULL, 0, NULL, &waiting, NULL) || waiting;
}

static bool has_reader_gone(HANDLE pipe) {
    IO_STATUS_BLOCK outcome;
    FILE_PIPE_LOCAL_INFORMATION info;
    enum { CONNECTED = 3 };
    return GetFileType(pipe) == FILE_TYPE_PIPE &&
           NtQueryInformationFile(pipe, &outcome, &info, sizeof info, FilePipeLocalInformation) >=
               0 &&
           info.NamedPipeState != CONNECTED;
}

bool wait_while_output_is_read(int milliseconds) {
    if (has_reader_gone(handle_of(STANDARD_OUTPUT_FD))) return false;
    Sleep((DWORD)milliseconds);
    return true;
}

bool is_closed_output(int os_error) {
    return os_error == EPIPE || has_reader_gone(handle_of(STANDARD_OUTPUT_FD));
}

void write_error(const char *text) {
    WriteFile(handle_of(STANDARD_ERROR_FD), text, (DWORD)strlen(text), &(DWORD){0}, NULL);
}

/* The console belongs to the shell too, so it is left as it was found. */
static struct {
    UINT page;
    DWORD modes[STANDARD_ERROR_FD + 1];
} console;

static void restore_console(void) {
    if (!console.page) return;
    for (int fd = STANDARD_ERROR_FD; fd >= STANDARD_OUTPUT_FD; fd--)
        if (console.modes[fd]) SetConsoleMode(handle_of(fd), console.modes[fd]);
    SetConsoleOutputCP(console.page);
}

/* Has the console take UTF-8 and the escape sequences for colour. */
static void prepare_console(void) {
    if (!is_terminal(STANDARD_OUTPUT_FD) && !is_terminal(STANDARD_ERROR_FD)) return;
    console.page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    for (int fd = STANDARD_OUTPUT_FD; fd <= STANDARD_ERROR_FD; fd++)
        if (GetConsoleMode(handle_of(fd), &console.modes[fd]) &&
            !SetConsoleMode(handle_of(fd), console.modes[fd] | ENABLE_PROCESSED_OUTPUT |
                                               ENABLE_VIRTUAL_TERMINAL_PROCESSING))
            _putenv("TERM=dumb");
}

static void (*fatal_clean_up)(bool is_mapping_fault);

/* This runs on a thread of its own. Windows then ends the process. */
static BOOL WINAPI end_by_request(DWORD event) {
    (void)event;
    fatal_clean_up(false);
    restore_console();
    return FALSE;
}

static LONG WINAPI end_by_fault(EXCEPTION_POINTERS *fault) {
    restore_console();
    fatal_clean_up(fault->ExceptionRecord->ExceptionCode == EXCEPTION_IN_PAGE_ERROR);
    return EXCEPTION_CONTINUE_SEARCH;
}

void on_fatal_signals(void (*clean_up)(bool is_mapping_fault)) {
    fatal_clean_up = clean_up;
    SetConsoleCtrlHandler(end_by_request, TRUE);
    SetUnhandledExceptionFilter(end_by_fault);
}

static SRWLOCK tick_lock = SRWLOCK_INIT;
static void (*ticker)(void);
static int tick_milliseconds;

void pause_ticking(void) { AcquireSRWLockExclusive(&tick_lock); }

void resume_ticking(void) { ReleaseSRWLockExclusive(&tick_lock); }

static DWORD WINAPI keep_ticking(void *unused) {
    (void)unused;
    while (SleepEx((DWORD)tick_milliseconds, FALSE) == 0) {
        pause_ticking();
        ticker();
        resume_ticking();
    }
    return 0;
}

void start_ticking(void (*tick)(void), int milliseconds) {
    ticker = tick;
    tick_milliseconds = milliseconds;
    HANDLE thread = CreateThread(NULL, 0, keep_ticking, NULL, 0, NULL);
    if (thread) CloseHandle(thread);
}

typedef struct path_list {
    char **paths;
    int count, capacity;
} path_list;

static void add_path(path_list *list, char *path) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 16;
        list->paths = resized(list->paths, (size_t)list->capacity, sizeof *list->paths);
    }
    list->paths[list->count++] = path;
}

static char *joined(const char *start, size_t length, const char *middle, const char *end) {
    size_t size = length + strlen(middle) + strlen(end) + 1;
    char *path = resized(NULL, size, 1);
    snprintf(path, size, "%.*s%s%s", (int)length, start, middle, end);
    return path;
}

/* Windows' own matching would take the short names too, so that *.csv found a.csvx. */
static bool matches(const wchar_t *pattern, const wchar_t *name) {
    const wchar_t *after_star = NULL, *star_end = NULL;
    if (*name == L'.' && *pattern != L'.') return false;
    while (*name) {
        if (*pattern == L'*') {
            after_star = ++pattern;
            star_end = name;
        } else if (*pattern == L'?' ||
                   CompareStringOrdinal(pattern, 1, name, 1, TRUE) == CSTR_EQUAL) {
            name += *pattern++ == L'?' && IS_HIGH_SURROGATE(*name) && name[1] ? 2 : 1;
        } else if (after_star) {
            pattern = after_star;
            name = ++star_end;
        } else {
            return false;
        }
    }
    return !pattern[wcsspn(pattern, L"*")];
}

static const char *first_wildcard(const char *path) {
    return strpbrk(path + (strncmp(path, "\\\\?\\", 4) ? 0 : 4), "*?");
}

/* Takes the path over, and replaces its first part that has a wildcard by each name that fits. */
static void add_matches(path_list *list, char *path) {
    const char *start = first_wildcard(path);
    if (!start) {
        if (file_exists(path)) add_path(list, path);
        return;
    }
    while (start > path && !strchr("/\\:", start[-1])) start--;
    size_t folder_length = (size_t)(start - path), length = strcspn(start, "/\\");
    char *part = joined(start, length, "", ""), *all = joined(path, folder_length, "*", "");
    wchar_t *pattern = to_utf16(part), *wide_all = long_path(all);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide_all, &entry);
    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &entry)) {
        const wchar_t *found = entry.cFileName;
        if (!found[wcsspn(found, L".")] || !matches(pattern, found)) continue;
        char *name = to_utf8(found);
        add_matches(list, joined(path, folder_length, name, start + length));
        free(name);
    }
    if (search != INVALID_HANDLE_VALUE) FindClose(search);
    free(wide_all), free(pattern), free(all), free(part), free(path);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char **expand_wildcards(char **operands, int *count) {
    path_list list = {0};
    for (int i = 0; i < *count; i++) {
        int first = list.count;
        if (first_wildcard(operands[i])) add_matches(&list, joined("", 0, operands[i], ""));
        if (list.count == first) add_path(&list, operands[i]);
        qsort(list.paths + first, (size_t)(list.count - first), sizeof *list.paths, by_text);
    }
    *count = list.count;
    add_path(&list, NULL);
    return list.paths;
}

int main(int argc, char **argv);
int wmain(int argc, wchar_t **wide_argv);

/* The program starts here, since the arguments of main() would have lost most of Unicode. */
int wmain(int argc, wchar_t **wide_argv) {
    char **argv = resized(NULL, (size_t)argc + 1, sizeof *argv);
    for (int i = 0; i < argc; i++) argv[i] = to_utf8(wide_argv[i]);
    argv[argc] = NULL;
    for (int fd = STANDARD_INPUT_FD; fd <= STANDARD_ERROR_FD; fd++) _setmode(fd, _O_BINARY);
    prepare_console();
    int status = main(argc, argv);
    fflush(NULL);
    restore_console();
    return status;
}
#endif
