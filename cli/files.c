#include "files.h"

#include "input.h"
#include "terminal.h"

#include <limits.h>
#include <stdlib.h>

static void add_folder(file_list *list, const char *folder, int operand, const char *output) {
    for (char **path = list->folders[operand]; *path; path++) {
        if (is_same_regular_file(input_file(*path), output_file(output)))
            list->had_output = true;
        else
            list->files[list->count++] = (found_file){*path, *path + strlen(folder), operand};
    }
}

bool find_files(file_list *list, char **operands, int count, const char *output, nock_error *err) {
    *list = (file_list){.folders = allocate((size_t)count, sizeof *list->folders),
                        .operand_count = count};
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        int64_t files = 1;
        if (!is_standard(operands[i]) && is_folder(operands[i]))
            list->folders[i] = nock_data_files(operands[i], &files, err);
        total += files;
    }
    if (total > INT_MAX) nock_fail(err, NOCK_LIMIT, "there are too many files");
    if (err->code) return false;
    list->files = allocate((size_t)total, sizeof *list->files);
    for (int i = 0; i < count; i++) {
        if (list->folders[i])
            add_folder(list, operands[i], i, output);
        else
            list->files[list->count++] = (found_file){operands[i], NULL, i};
    }
    return list->count ||
           nock_fail(err, NOCK_MISUSE, "%s holds no data file but the output", operands[0]);
}

void file_list_free(file_list *list) {
    for (int i = 0; i < list->operand_count; i++) nock_free(list->folders[i]);
    free(list->folders);
    free(list->files);
    *list = (file_list){0};
}
