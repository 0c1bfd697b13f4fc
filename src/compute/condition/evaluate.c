/* Testing rows with a condition. Each clause is given a bit for each row that is still in question,
 * and clears those of the rows for which it is not true. */
#include "array/slots.h"
#include "base/vector.h"
#include "compare/equal.h"
#include "compute/condition/match.h"

/* Indices are compared with up to this many stretches of entries, and otherwise looked up. */
enum { FEW_STRETCHES = 6 };

/* What one test gives for the entries of a dictionary. */
typedef struct nock_tested_entries {
    const nock_array *dictionary; /* a reference, or NULL */
    nock_vector passing;          /* a bit for each entry */
    nock_extent stretches[FEW_STRETCHES + 1];
    int64_t stretch_count; /* of passing entries, up to one more than are few */
    int64_t named;         /* for a test by entry order, the entry that the literal names */
    struct nock_tested_entries *inner; /* for a dictionary behind the entries, or NULL */
} tested_entries;

static void free_tested(tested_entries *list, int64_t count) {
    for (int64_t i = 0; list && i < count; i++) {
        nock_array_release(list[i].dictionary);
        nock_vector_free(&list[i].passing);
        free_tested(list[i].inner, 1);
    }
    nock_free(list);
}

static void free_tables(nock_clause *clause) {
    for (; clause; clause = clause->next) {
        nock_hash_table_clear(&clause->table);
        free_tables(clause->first);
    }
}

void nock_condition_free(nock_condition *condition) {
    if (!condition) return;
    free_tested(atomic_load(&condition->tested), condition->test_count);
    free_tables(condition->root);
    nock_arena_drop(condition->arena);
}

static void ask_all(nock_slot_block block, uint64_t *words) {
    for (int64_t w = 0; w < nock_block_words(block); w++)
        words[w] = nock_low_bits(nock_block_word_size(block, w));
}

static void narrow(const nock_clause *test, nock_slot_block block, tested_entries *tested,
                   uint64_t *words, nock_error *err);

static void find_stretches(tested_entries *tested) {
    int64_t length = tested->dictionary->length, stop = 0;
    for (tested->stretch_count = 0; tested->stretch_count <= FEW_STRETCHES;) {
        int64_t start = nock_bitmap_find(tested->passing.data, stop, length, true);
        if (start == length) return;
        stop = nock_bitmap_find(tested->passing.data, start, length, false);
        tested->stretches[tested->stretch_count++] = (nock_extent){start, stop - start};
    }
}

/* Turns the bits from `start` on, which mark the entries that equal the literal, into those of the
 * entries that pass by their position. The literal was found before `start`, unless that is 0. */
static void pass_by_position(const nock_clause *test, const nock_array *dictionary, int64_t start,
                             tested_entries *tested, nock_error *err) {
    uint8_t *bits = tested->passing.data;
    if (!start) tested->named = nock_bitmap_find(bits, 0, dictionary->length, true);
    if (tested->named == dictionary->length) {
        nock_bytes literal = test->literals->text;
        nock_fail(err, NOCK_MISUSE,
                  "column %.100s is an ordered dictionary, so it compares by the order of its "
                  "entries, and '%.*s' is not among them; name an entry, or read the column as "
                  "plain values",
                  test->subject->name, (int)nock_min(literal.size, 100), literal.data);
        return;
    }
    for (int64_t i = start; i < dictionary->length; i++) {
        unsigned order = nock_bitmap_get(bits, i) ? NOCK_EQUAL
                         : i < tested->named      ? NOCK_LESS
                                                  : NOCK_GREATER;
        bool passes = ((order & test->orders) != 0) != test->negated;
        nock_bitmap_set(bits, i, passes && nock_array_resolve(dictionary, &(int64_t){i}));
    }
}

/* Of a dictionary that has grown, only the new entries are tested. */
static bool test_entries(const nock_clause *test, const nock_array *dictionary,
                         tested_entries *tested, nock_error *err) {
    const nock_array *known = tested->dictionary;
    if (known == dictionary) return true;
    int64_t done = known && nock_array_starts_with(dictionary, known) ? known->length : 0;
    tested->dictionary = NULL;
    nock_array_release(known);
    if (!tested->inner) tested->inner = nock_alloc_zeroed(1, sizeof *tested, err);
    int64_t more = nock_bitmap_size(dictionary->length) + 1 - tested->passing.size;
    uint8_t *added = more > 0 ? nock_vector_extend(&tested->passing, more, err) : NULL;
    if (added) memset(added, 0, (size_t)more);
    nock_clause of_entries = *test;
    if (test->by_entry_order) {
        of_entries.kind = NOCK_CLAUSE_IN;
        of_entries.by_entry_order = of_entries.negated = false;
    }
    for (int64_t start = done; start < dictionary->length && !err->code; start += NOCK_BLOCK_ROWS) {
        nock_slot_block block = {dictionary, start,
                                 nock_min(NOCK_BLOCK_ROWS, dictionary->length - start)};
        uint64_t words[NOCK_BLOCK_WORDS];
        ask_all(block, words);
        narrow(&of_entries, block, tested->inner, words, err);
        nock_bitmap_copy(tested->passing.data, start, (const uint8_t *)words, 0, block.count);
    }
    if (!err->code && test->by_entry_order) pass_by_position(test, dictionary, done, tested, err);
    if (err->code) return false;
    tested->dictionary = nock_array_retain(dictionary);
    if (!done || done < dictionary->length) find_stretches(tested);
    return true;
}

static void match_indices(const tested_entries *tested, nock_slot_block block,
                          const uint64_t *asked, uint64_t *hits) {
    if (tested->stretch_count <= FEW_STRETCHES) {
        nock_slots slots = nock_valid_slots(block.array, block.start, block.count);
        uint64_t most = nock_low_bits(INT64_C(8) * slots.width);
        for (int64_t i = 0; i < tested->stretch_count; i++) {
            uint64_t first = (uint64_t)tested->stretches[i].start;
            uint64_t last = first + (uint64_t)tested->stretches[i].count - 1;
            if (first <= most)
                nock_simd()->mark_between(&slots, first, last < most ? last : most, false, hits);
        }
        return;
    }
    const nock_array indices = *block.array; /* a copy, which no store can change */
    for (int64_t w = 0; w < nock_block_words(block); w++) {
        uint64_t word = 0;
        for (uint64_t left = asked[w]; left; left &= left - 1) {
            int i = nock_trailing_zeros(left);
            int64_t entry = (int64_t)nock_unsigned_at(&indices, block.start + w * 64 + i);
            word |= (uint64_t)nock_bitmap_get(tested->passing.data, entry) << i;
        }
        hits[w] = word;
    }
}

static void match_runs(const nock_clause *test, nock_slot_block block, tested_entries *tested,
                       uint64_t *hits, nock_error *err) {
    const nock_array *array = block.array;
    int64_t first = nock_run_at(array, block.start);
    nock_slot_block runs = {array->children[1], first,
                            nock_run_at(array, block.start + block.count - 1) - first + 1};
    uint64_t passing[NOCK_BLOCK_WORDS];
    ask_all(runs, passing);
    narrow(test, runs, tested, passing, err);
    for (int64_t w = 0; w < nock_block_words(runs); w++)
        for (uint64_t left = passing[w]; left; left &= left - 1) {
            int64_t run = first + w * 64 + nock_trailing_zeros(left);
            int64_t start = run == first ? 0 : nock_run_end(array, run - 1) - block.start;
            int64_t stop = nock_min(nock_run_end(array, run) - block.start, block.count);
            nock_bitmap_fill((uint8_t *)hits, start, stop - start, true);
        }
}

/* The slots that are null by themselves, and not by a dictionary's entry or a run's value. */
static void find_nulls(nock_slot_block block, uint64_t *nulls) {
    const nock_array *array = block.array;
    int64_t count = nock_block_words(block);
    memset(nulls, array->type->layout == NOCK_LAYOUT_NULL ? 0xFF : 0,
           (size_t)count * sizeof *nulls);
    if (array->validity) {
        nock_bitmap_copy((uint8_t *)nulls, 0, array->validity, array->offset + block.start,
                         block.count);
        for (int64_t w = 0; w < count; w++) nulls[w] = ~nulls[w];
    }
    for (int64_t i = 0; array->type->members && i < block.count; i++)
        nulls[i / 64] |= (uint64_t)!nock_array_resolve(array, &(int64_t){block.start + i})
                         << i % 64;
}

static void narrow(const nock_clause *test, nock_slot_block block, tested_entries *tested,
                   uint64_t *words, nock_error *err) {
    uint64_t asked[NOCK_BLOCK_WORDS], hits[NOCK_BLOCK_WORDS] = {0}, any = 0, flip = 0;
    bool null_passes = test->kind == NOCK_CLAUSE_IS_NULL && !test->negated;
    find_nulls(block, asked);
    for (int64_t w = 0, count = nock_block_words(block); w < count; w++) {
        uint64_t nulls = asked[w];
        any |= asked[w] = words[w] & ~nulls;
        words[w] &= null_passes ? nulls : 0;
    }
    if (!any || (test->negated && test->has_null)) return;
    const nock_type *type = block.array->type;
    if (type->values) {
        if (test_entries(test, block.array->dictionary, tested, err))
            match_indices(tested, block, asked, hits);
    } else if (type->layout == NOCK_LAYOUT_RUN_END) {
        match_runs(test, block, tested, hits, err);
    } else {
        if (test->is_ranked)
            nock_match_ranked(test, block, asked, hits);
        else if (test->literals)
            nock_match_strings(test, block, asked, hits);
        flip = test->negated ? UINT64_MAX : 0;
    }
    for (int64_t w = 0; w < nock_block_words(block); w++) words[w] |= asked[w] & (hits[w] ^ flip);
}

typedef struct evaluation {
    const nock_array **subjects; /* references to their values */
    tested_entries *tested;      /* for each test */
    nock_slot_block rows;
    nock_error *err;
} evaluation;

static void evaluate(const evaluation *run, const nock_clause *clause, uint64_t *words);

/* Not inlined, so that only an `or` has these words on the stack. */
static NOCK_NOINLINE void evaluate_or(const evaluation *run, const nock_clause *clause,
                                      uint64_t *words) {
    uint64_t failed[NOCK_BLOCK_WORDS], passed[NOCK_BLOCK_WORDS];
    int64_t count = nock_block_words(run->rows);
    memcpy(failed, words, (size_t)count * sizeof *words);
    for (const nock_clause *part = clause->first; part; part = part->next) {
        memcpy(passed, failed, (size_t)count * sizeof *words);
        evaluate(run, part, passed);
        for (int64_t w = 0; w < count; w++) failed[w] &= ~passed[w];
    }
    for (int64_t w = 0; w < count; w++) words[w] &= ~failed[w];
}

static void evaluate(const evaluation *run, const nock_clause *clause, uint64_t *words) {
    if (clause->subject) {
        nock_slot_block block = run->rows;
        block.array = run->subjects[clause->subject->number];
        narrow(clause, block, &run->tested[clause->number], words, run->err);
    } else if (clause->kind == NOCK_CLAUSE_OR) {
        evaluate_or(run, clause, words);
    } else {
        for (const nock_clause *part = clause->first; part; part = part->next)
            evaluate(run, part, words);
    }
}

/* A bool array whose bits, in whole words, are still to be set. */
static nock_array *new_mask(int64_t length, nock_error *err) {
    int64_t size = nock_round_up(nock_bitmap_size(length), 8);
    nock_arena *arena = nock_arena_new(size + 16 + nock_arena_room(1, 0), err);
    if (!arena) return NULL;
    /* The arena has room for both. */
    nock_array *mask = nock_node_create(arena, nock_type_of(NOCK_BOOL), length, err);
    mask->buffers[1] = (nock_buffer){nock_arena_alloc(arena, size, err), size};
    return mask;
}

nock_array *nock_condition_test(nock_condition *condition, const nock_array *rows,
                                nock_error *err) {
    nock_array *mask = new_mask(rows->length, err);
    evaluation run = {nock_alloc_zeroed(condition->subject_count, sizeof(void *), err),
                      atomic_exchange(&condition->tested, NULL), .err = err};
    if (!run.tested) run.tested = nock_alloc_zeroed(condition->test_count, sizeof *run.tested, err);
    for (const nock_subject *subject = condition->subjects; subject && run.subjects;
         subject = subject->next)
        run.subjects[subject->number] = nock_column_path_values(rows, &subject->path, err);
    for (int64_t start = 0; mask && start < rows->length && !err->code; start += NOCK_BLOCK_ROWS) {
        uint64_t *words = (uint64_t *)(void *)mask->buffers[1].data + start / 64;
        run.rows = (nock_slot_block){rows, start, nock_min(NOCK_BLOCK_ROWS, rows->length - start)};
        ask_all(run.rows, words);
        evaluate(&run, condition->root, words);
    }
    for (int64_t i = 0; run.subjects && i < condition->subject_count; i++)
        nock_array_release(run.subjects[i]);
    nock_free(run.subjects);
    free_tested(atomic_exchange(&condition->tested, run.tested), condition->test_count);
    if (!err->code) return mask;
    nock_array_release(mask);
    return NULL;
}
