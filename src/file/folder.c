/* Finding the data files of a folder. */
#include "os/folder.h"
#include "base/names.h"
#include "base/vector.h"
#include "base/window.h"
#include "file/types.h"
#include "os/path_kind.h"

#include <nock/folder.h>

#include <stdio.h>
#include <stdlib.h>

/* Texts end to end, each followed by a NUL. */
typedef struct texts {
    nock_vector bytes;
    int64_t count;
    nock_error *err;
} texts;

static bool add_text(texts *list, const char *text) {
    list->count++;
    return nock_vector_append(&list->bytes, text, (int64_t)strlen(text) + 1, list->err);
}

/* Pointers to the texts, ended by NULL, in one allocation with a copy of them. */
static char **as_array(const texts *list) {
    int64_t pointer_bytes = (list->count + 1) * (int64_t)sizeof(char *);
    char **array = nock_alloc(pointer_bytes + list->bytes.size, list->err);
    if (!array) return NULL;
    char *text = (char *)array + pointer_bytes;
    if (list->count) memcpy(text, list->bytes.data, (size_t)list->bytes.size);
    for (int64_t i = 0; i < list->count; text += strlen(text) + 1) array[i++] = text;
    array[list->count] = NULL;
    return array;
}

static bool add_unless_hidden(void *context, const char *name) {
    return *name == '.' || *name == '_' || add_text(context, name);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static char **sorted_names(const char *path, nock_error *err) {
    texts names = {.err = err};
    int failure = nock_os_list_folder(path, add_unless_hidden, &names);
    if (failure) nock_fail_os(err, failure, "%s: cannot list the folder", path);
    char **sorted = as_array(&names);
    if (sorted) qsort((void *)sorted, (size_t)names.count, sizeof *sorted, by_text);
    nock_vector_free(&names.bytes);
    return sorted;
}

/* A damaged file must be reported and not passed over, so a suffix is enough. So must a name that
 * cannot be opened, such as a broken link, which may stand for a folder of rows. */
static bool is_columnar(const char *path, nock_error *err) {
    const nock_file_type *named = nock_file_type_by_suffix(path);
    if (named && !named->is_text) return true;
    nock_input input;
    nock_error problem = {0};
    nock_input_open(&input, nock_source_path(path), &problem);
    nock_window window = nock_window_on(&input);
    int64_t size = nock_window_show(&window, 0, 8, &problem);
    const void *start = size >= 8 ? nock_window_at(&window, 0) : nock_zeros;
    bool has_magic = memcmp(start, "ARROW1\0", 7) == 0 || memcmp(start, "PAR1\x15", 5) == 0 ||
                     memcmp(start, "\xFF\xFF\xFF\xFF", 4) == 0;
    nock_window_close(&window);
    nock_input_close(&input);
    if (problem.code == NOCK_NO_MEMORY && !err->code) *err = problem;
    return has_magic || (problem.code && !named);
}

/* Any other file beside text may hold rows, and is an error rather than passed over. */
static bool is_documentation(const char *name) {
    static const char *const stems[] = {"readme", "license", "licence", "copying"};
    const char *suffix = strrchr(name, '.');
    char stem[16];
    snprintf(stem, sizeof stem, "%.*s", (int)nock_min(strcspn(name, "."), sizeof stem), name);
    for (int64_t i = 0; i < NOCK_COUNT(stems); i++)
        if (nock_equal_ignoring_case(stem, stems[i])) return !nock_file_type_by_suffix(name);
    return suffix && nock_equal_ignoring_case(suffix, ".md");
}

typedef struct search {
    texts columnar, others;
    nock_vector visited; /* nock_folder_id */
} search;

static bool visit_once(search *self, nock_folder_id id, nock_error *err) {
    const nock_folder_id *visited = NOCK_ITEMS(nock_folder_id, self->visited);
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_folder_id, self->visited); i++)
        if (visited[i].inode == id.inode && visited[i].device == id.device) return false;
    return nock_vector_append(&self->visited, &id, sizeof id, err);
}

static void add_file(search *self, const char *path, const char *name, nock_error *err) {
    if (!is_documentation(name))
        add_text(is_columnar(path, err) ? &self->columnar : &self->others, path);
}

/* The depth is bounded by the longest path that the system takes. */
static void search_folder(search *self, const char *folder, nock_folder_id id, nock_error *err) {
    if (!visit_once(self, id, err)) return;
    char **names = sorted_names(folder, err);
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int64_t i = 0; names && names[i] && !err->code; i++) {
        nock_vector text = {0};
        nock_vector_print(&text, err, "%s%s%s", folder, separator, names[i]);
        char *path = nock_vector_take_text(&text, err);
        if (path && nock_os_is_folder(path, &id))
            search_folder(self, path, id, err);
        else if (path && nock_path_kind_of(path) == NOCK_PATH_FILE)
            add_file(self, path, names[i], err);
        nock_free(path);
    }
    nock_free((void *)names);
}

char **nock_data_files(const char *path, int64_t *count, nock_error *err) {
    if (count) *count = 0;
    if (!path) nock_fail(err, NOCK_MISUSE, "the path is missing");
    if (!path || err->code) return NULL;
    search self = {.columnar.err = err, .others.err = err};
    nock_folder_id id;
    if (nock_os_is_folder(path, &id))
        search_folder(&self, path, id, err);
    else
        add_text(&self.others, path);
    const texts *chosen = self.columnar.count ? &self.columnar : &self.others;
    if (!chosen->count)
        nock_fail(err, NOCK_UNRECOGNISED_INPUT,
                  "%s: the folder has no data files; names that start with . or _ are left out",
                  path);
    char **paths = as_array(chosen);
    if (paths && count) *count = chosen->count;
    nock_vector_free(&self.columnar.bytes);
    nock_vector_free(&self.others.bytes);
    nock_vector_free(&self.visited);
    return paths;
}
