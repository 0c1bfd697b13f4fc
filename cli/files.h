/* The files that operands stand for: a folder for its data files, and anything else for itself. */
#ifndef NOCK_CLI_FILES_H
#define NOCK_CLI_FILES_H

#include "system.h"

#include <nock/nock.h>

typedef struct found_file {
    const char *path;
    const char *partition; /* its path below the folder that it was found in, or NULL */
    int operand;
} found_file;

typedef struct file_list {
    found_file *files;
    int count;
    bool had_output; /* a folder holds the output, which is left out */
    char ***folders; /* for each operand, the paths in it or NULL */
    int operand_count;
} file_list;

/* `output` is a path, or `-` for standard output. The list is to be freed after a failure too. */
bool find_files(file_list *list, char **operands, int count, const char *output, nock_error *err);
void file_list_free(file_list *list);

#endif
