/* The version, and looking things up by name. */
#include "base/names.h"

#include "base/checked.h"

enum { LONGEST = 64 };

const char *nock_version(void) { return NOCK_VERSION; }

nock_bytes nock_metadata_get(nock_metadata metadata, const char *key) {
    nock_bytes wanted = nock_string(key);
    for (int64_t i = 0; i < metadata.count; i++)
        if (nock_bytes_equal(metadata.pairs[i].key, wanted)) return metadata.pairs[i].value;
    return (nock_bytes){NULL, 0};
}

static int fold(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

bool nock_equal_ignoring_case(const char *a, const char *b) {
    while (*a && fold(*a) == fold(*b)) a++, b++;
    return fold(*a) == fold(*b);
}

/* The edit distance, where swapping two neighbours is one edit and a change of case is none. */
static int64_t edits(const char *a, int64_t a_size, const char *b, int64_t b_size) {
    int64_t rows[3][LONGEST + 1];
    for (int64_t i = 0; i <= a_size; i++) {
        int64_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int64_t j = 0; j <= b_size; j++) {
            row[j] = i + j;
            if (!i || !j) continue;
            row[j] = nock_min(nock_min(above[j], row[j - 1]) + 1,
                              above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = nock_min(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

static int64_t compared_size(const char *text) {
    int64_t size = 0;
    while (size < LONGEST && text[size]) size++;
    return size;
}

int64_t nock_name_distance(const char *word, const char *name) {
    int64_t word_size = compared_size(word), size = compared_size(name);
    int64_t distance = edits(word, word_size, name, size);
    bool begins_it = word_size >= 3 && distance == size - word_size;
    return distance <= (word_size + 1) / 3 || begins_it ? distance : -1;
}

int64_t nock_nearest_name(const char *word, const char *const *names, int64_t count) {
    int64_t nearest = -1, least = INT64_MAX;
    for (int64_t i = 0; word && i < count; i++) {
        int64_t distance = nock_name_distance(word, names[i]);
        if (distance < 0 || distance >= least) continue;
        least = distance;
        nearest = i;
    }
    return nearest;
}
