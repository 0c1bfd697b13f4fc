#include "driver.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *output;
static char **settings;
static int64_t rows_done, rows_at_save;

const char *setting(const char *name) {
    size_t size = strlen(name);
    for (char **entry = settings; *entry; entry++)
        if (strncmp(*entry, name, size) == 0 && (*entry)[size] == '=') return *entry + size + 1;
    return "";
}

int64_t number(const char *name) { return strtoll(setting(name), NULL, 10); }

bool setting_is(const char *name, const char *value) { return strcmp(setting(name), value) == 0; }

void count(int64_t rows) { rows_done += rows; }

bool deliver(int64_t rows) {
    count(rows);
    return rows_done == rows_at_save;
}

bool is_stream(const char *path) { return path[strlen(path) - 1] == 's'; }

void die(const char *message) {
    (void)fprintf(stderr, "%s\n", message);
    _Exit(1);
}

mapping map_file(const char *path) {
    struct stat status;
    int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status) != 0) die("cannot open the input");
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED) die("cannot map the input");
    close(fd);
    return (mapping){data, (size_t)status.st_size};
}

void unmap_file(mapping file) { munmap((void *)file.data, file.size); }

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int serve(char **arguments, const operation *operations) {
    settings = arguments + 1;
    const operation *op = operations;
    while (op->name && !setting_is("op", op->name)) op++;
    if (!op->name) die("this driver has no such operation");
    if (op->prepare) op->prepare();
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (char line[4096]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        bool checking = line[0] == 'c';
        output = strchr(line, ' ') + 1;
        rows_at_save = checking ? number("rows") : -1;
        int64_t loops = checking ? 1 : number("loops");
        int64_t start = now();
        for (int64_t i = 0; i < loops; i++) {
            rows_done = 0;
            op->run();
        }
        printf("%" PRId64 " %" PRId64 "\n", now() - start, rows_done);
    }
    /* Taking a loaded table apart would only make the benchmark longer. */
    _Exit(0);
}
