#include "file/inputs_options.h"

const char *nock_keep_text(nock_arena *arena, const char *text, nock_error *err) {
    size_t size = text ? strlen(text) + 1 : 0;
    char *copy = size ? nock_arena_alloc(arena, (int64_t)size, err) : NULL;
    return copy ? memcpy(copy, text, size) : NULL;
}

static int64_t count_texts(const char *const *texts) {
    int64_t count = 0;
    while (texts && texts[count]) count++;
    return count;
}

const char **nock_keep_texts(nock_arena *arena, const char *const *texts, const char *const *more,
                             nock_error *err) {
    if (!texts && !more) return NULL;
    int64_t first = count_texts(texts), count = first + count_texts(more);
    const char **copy = nock_arena_alloc(arena, (count + 1) * (int64_t)sizeof *copy, err);
    if (!copy) return NULL;
    for (int64_t i = 0; texts && i < first; i++) copy[i] = nock_keep_text(arena, texts[i], err);
    for (int64_t i = first; more && i < count; i++)
        copy[i] = nock_keep_text(arena, more[i - first], err);
    copy[count] = NULL;
    return copy;
}

nock_type_choice *nock_keep_choices(nock_arena *arena, const nock_type_choice *choices,
                                    nock_error *err) {
    if (!choices) return NULL;
    int64_t count = 0;
    while (choices[count].column) count++;
    nock_type_choice *copy = nock_arena_alloc(arena, (count + 1) * (int64_t)sizeof *copy, err);
    if (!copy) return NULL;
    for (int64_t i = 0; i < count; i++)
        copy[i] = (nock_type_choice){nock_keep_text(arena, choices[i].column, err),
                                     nock_keep_text(arena, choices[i].type, err)};
    copy[count] = (nock_type_choice){NULL, NULL};
    return copy;
}

const nock_text_input_options *
nock_keep_text_options(nock_arena *arena, const nock_text_input_options *options, nock_error *err) {
    nock_text_input_options *copy = options ? nock_arena_alloc(arena, sizeof *copy, err) : NULL;
    if (!copy) return NULL;
    *copy = *options;
    const char **texts[] = {&copy->delimiter,   &copy->quote,    &copy->decimal,
                            &copy->date_format, &copy->encoding, &copy->comment};
    for (int64_t i = 0; i < NOCK_COUNT(texts); i++)
        *texts[i] = nock_keep_text(arena, *texts[i], err);
    copy->nulls = nock_keep_texts(arena, options->nulls, NULL, err);
    return copy;
}
