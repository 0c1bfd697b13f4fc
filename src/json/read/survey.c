/* The walk that finds the shapes of a block. It checks the structure of the text, and leaves the
 * insides of tokens and repeated keys to the walk that fills columns. */
#include "simd/kernels.h"
#include "json/read/rows.h"
#include "json/read/shape.h"

/* A shape takes about a kilobyte while its block is surveyed. */
enum { MOST_SHAPES = 250000, LINE_STEP = 1024 };

typedef struct surveyor {
    nock_json_walk walk;
    const nock_text_block *block;
    const nock_type_choice *choices;
    nock_shapes *shapes;
    nock_text_rules string_rules;
    nock_vector lines;              /* the line at every LINE_STEP bytes, as far as it was needed */
    const nock_json_tokens *sorted; /* those that are being learnt from */
} surveyor;

static int64_t line_from(const surveyor *self, int64_t step, int64_t offset) {
    int64_t start = step * LINE_STEP;
    const char *text = self->walk.text + start;
    bool splits_crlf = start && offset > start && text[-1] == '\r' && text[0] == '\n';
    return NOCK_ITEMS(int64_t, self->lines)[step] - splits_crlf +
           nock_simd()->count_lines((const uint8_t *)text, offset - start);
}

/* The vector has room for the whole block. */
static int64_t line_at(surveyor *self, int64_t offset) {
    int64_t *lines = NOCK_ITEMS(int64_t, self->lines);
    for (int64_t step; (step = NOCK_ITEM_COUNT(int64_t, self->lines)) <= offset / LINE_STEP;) {
        lines[step] = step ? line_from(self, step - 1, step * LINE_STEP) : self->block->first_line;
        self->lines.size += (int64_t)sizeof *lines;
    }
    return line_from(self, offset / LINE_STEP, offset);
}

static int64_t line_of_token(const void *context, int i) {
    surveyor *self = (surveyor *)context;
    return line_at(self, self->sorted->starts[i]);
}

/* Flat values */

static void count_kind(surveyor *self, nock_shape *shape, nock_shape_kind kind, uint64_t bits) {
    if (!bits) return;
    if (!shape->counts[kind])
        shape->first_lines[kind] = line_of_token(self, nock_trailing_zeros(bits));
    shape->counts[kind] += nock_count_ones(bits);
}

static bool add_facts(surveyor *self, nock_text_facts **facts, const nock_text_rules *rules,
                      int count, uint64_t chosen) {
    if (!*facts && !(*facts = nock_alloc_zeroed(1, sizeof **facts, self->walk.err))) return false;
    nock_texts texts = nock_json_texts(&self->walk, self->sorted, 0, count);
    nock_text_facts_add(*facts, rules, &texts, ~chosen, (nock_line_finder){line_of_token, self});
    return true;
}

static bool learn_numbers(surveyor *self, nock_shape *shape, int count, uint64_t numbers,
                          uint64_t quoted) {
    if (!add_facts(self, &shape->numbers, &(nock_text_rules){0}, count, numbers)) return false;
    const int64_t *counts = shape->numbers->counts;
    return counts[NOCK_FAMILY_NUMBER] == shape->counts[NOCK_SHAPE_NUMBER] ||
           nock_json_tokens_are_sound(&self->walk, self->sorted, numbers & ~quoted);
}

static bool learn_strings(surveyor *self, nock_shape *shape, int count, uint64_t strings) {
    nock_json_walk *walk = &self->walk;
    if (shape->non_finite_strings + nock_count_ones(strings) == shape->counts[NOCK_SHAPE_STRING])
        shape->non_finite_strings +=
            nock_count_ones(nock_json_tokens_non_finite(walk, self->sorted, strings));
    if (shape->strings && shape->strings->is_plainly_text) return true;
    uint64_t escaped = nock_json_tokens_escaped(walk, self->sorted, strings);
    if (!add_facts(self, &shape->strings, &self->string_rules, count, strings & ~escaped))
        return false;
    for (; escaped; escaped &= escaped - 1) {
        nock_bytes token = nock_json_token(walk, self->sorted, nock_trailing_zeros(escaped));
        nock_bytes text = nock_json_walk_string(walk, token.data - 1, token.size);
        if (!text.data) return false;
        nock_text_facts_add_one(shape->strings, &self->string_rules, text);
    }
    return true;
}

static bool learn(surveyor *self, nock_shape *shape) {
    int count = (int)((shape->token_count - 1) % NOCK_JSON_TOKENS) + 1;
    nock_json_kinds kinds = nock_json_tokens_sort(&self->walk, shape->tokens, count, 0, false);
    self->sorted = shape->tokens;
    uint64_t quoted = shape->wants_decimal ? kinds.strings : 0;
    kinds.numbers |= quoted;
    kinds.strings ^= quoted;
    count_kind(self, shape, NOCK_SHAPE_BOOL, kinds.bools);
    count_kind(self, shape, NOCK_SHAPE_NUMBER, kinds.numbers);
    count_kind(self, shape, NOCK_SHAPE_STRING, kinds.strings);
    return (!kinds.numbers || learn_numbers(self, shape, count, kinds.numbers, quoted)) &&
           (!kinds.strings || learn_strings(self, shape, count, kinds.strings));
}

NOCK_NOINLINE static bool make_room_for_tokens(surveyor *self, nock_shape *shape) {
    if (shape->tokens) return learn(self, shape);
    shape->tokens = nock_alloc_zeroed(1, sizeof *shape->tokens, self->walk.err);
    return shape->tokens != NULL;
}

static bool learn_the_rest(surveyor *self, nock_shape *shape) {
    if (shape->tokens && !learn(self, shape)) return false;
    for (int64_t i = 0; i < nock_json_key_count(&shape->members); i++)
        if (!learn_the_rest(self, nock_json_key_at(&shape->members, i))) return false;
    return !shape->elements || learn_the_rest(self, shape->elements);
}

/* The walk. `levels` is how many more arrays and objects may open. */

static nock_json_mark *survey_nested(surveyor *self, nock_shape *shape, nock_json_mark *next,
                                     int64_t levels);

/* Returns the mark that ends the value at `at`. */
NOCK_INLINE nock_json_mark *survey_value(surveyor *self, const char *text, nock_shape *shape,
                                         const char *at, nock_json_mark *next, int64_t levels) {
    if (NOCK_UNLIKELY(next == self->walk.end)) return NULL;
    uint32_t end = *next;
    if (nock_json_opens(text[end])) {
        if (!nock_json_reaches(text, at, next)) return NULL;
        return nock_json_end_nested(&self->walk, survey_nested(self, shape, next, levels));
    }
    int64_t count = shape->token_count, i = count & (NOCK_JSON_TOKENS - 1);
    if (NOCK_UNLIKELY(!i) && !make_room_for_tokens(self, shape)) return NULL;
    shape->tokens->starts[i] = (uint32_t)(at - text);
    shape->tokens->ends[i] = end;
    shape->token_count = count + 1;
    return next;
}

NOCK_NOINLINE static nock_json_lookup find_member(surveyor *self, nock_shape *shape,
                                                  nock_json_key **guess, const char *at,
                                                  nock_json_mark *next) {
    nock_json_lookup found = nock_json_look_up(&self->walk, &shape->members, at, next);
    if (found.value && !found.key) {
        nock_shape *member = nock_shape_add_member(self->shapes, shape, found.name, self->walk.err);
        if (member && shape == &self->shapes->row)
            member->wants_decimal = nock_json_wants_decimal(self->choices, member->key.name.data);
        found.key = (nock_json_key *)member;
    }
    if (found.key) nock_json_key_learn(found.key, guess, at, found.value);
    if (self->walk.err->code) self->walk.error_at = at;
    return found;
}

NOCK_INLINE nock_json_mark *survey_object(surveyor *self, nock_shape *shape, nock_json_mark *first,
                                          int64_t levels) {
    if (NOCK_UNLIKELY(shape->is_map)) return nock_json_pass_nested(&self->walk, first);
    const char *text = self->walk.text, *at = text + *first;
    nock_json_mark *next = first + 1;
    nock_json_key **guess = &shape->members.leader;
    int64_t members = 0;
    do {
        nock_json_key *key = *guess;
        if (NOCK_LIKELY(nock_json_label_is_at(key, at + 1))) {
            at += 1 + key->label_size;
        } else {
            if (!members && nock_json_is_empty(&self->walk, at, next, '}')) return next + 1;
            nock_json_lookup found = find_member(self, shape, guess, at + 1, next);
            if (!found.key) return shape->is_map ? nock_json_pass_nested(&self->walk, first) : NULL;
            key = found.key;
            at = found.value;
        }
        guess = &key->follower;
        members++;
        if (!(next = survey_value(self, text, (nock_shape *)key, at, next, levels))) return NULL;
        at = text + *next++;
    } while (*at == ',');
    shape->filled_objects++;
    shape->member_total += members;
    return *at == '}' ? next : NULL;
}

static nock_json_mark *survey_array(surveyor *self, nock_shape *shape, nock_json_mark *next,
                                    int64_t levels) {
    const char *text = self->walk.text, *at = text + *next++;
    if (nock_json_is_empty(&self->walk, at, next, ']')) return next + 1;
    if (!shape->elements) shape->elements = nock_alloc_zeroed(1, sizeof *shape, self->walk.err);
    nock_shape *elements = shape->elements;
    if (!elements) return NULL;
    do {
        at = nock_json_skip_space(at + 1);
        /* Objects in arrays are common enough to be walked without a call. */
        if (*at == '{' && next != self->walk.end && elements->counts[NOCK_SHAPE_OBJECT] && levels) {
            elements->counts[NOCK_SHAPE_OBJECT]++;
            next =
                nock_json_end_nested(&self->walk, survey_object(self, elements, next, levels - 1));
        } else {
            next = survey_value(self, text, elements, at, next, levels);
        }
        if (!next) return NULL;
        at = text + *next++;
    } while (*at == ',');
    return *at == ']' ? next : NULL;
}

static nock_json_mark *survey_nested(surveyor *self, nock_shape *shape, nock_json_mark *next,
                                     int64_t levels) {
    const char *at = self->walk.text + *next;
    if (NOCK_UNLIKELY(!levels)) return nock_json_walk_fail_depth(&self->walk, at);
    nock_shape_kind kind = *at == '{' ? NOCK_SHAPE_OBJECT : NOCK_SHAPE_ARRAY;
    if (NOCK_UNLIKELY(!shape->counts[kind]++)) shape->first_lines[kind] = line_at(self, *next);
    return *at == '{' ? survey_object(self, shape, next, levels - 1)
                      : survey_array(self, shape, next, levels - 1);
}

static inline nock_json_mark *survey_row(void *context, nock_json_mark *next) {
    surveyor *self = context;
    self->shapes->row.counts[NOCK_SHAPE_OBJECT]++;
    return survey_object(self, &self->shapes->row, next, self->walk.depth);
}

static nock_json_mark *pass_row(void *context, nock_json_mark *next) {
    return nock_json_pass_nested(&((surveyor *)context)->walk, next);
}

int64_t nock_json_survey(const nock_text_reader *reader, const nock_text_block *block,
                         bool in_array, const nock_type_choice *choices, void **findings,
                         nock_error *err) {
    surveyor self = {
        .block = block, .choices = choices, .string_rules = nock_json_string_rules(reader)};
    if (findings && (*findings = self.shapes = nock_alloc_zeroed(1, sizeof *self.shapes, err))) {
        self.shapes->most = nock_min(reader->limits.fields, MOST_SHAPES);
        nock_vector_reserve(&self.lines, (block->size / LINE_STEP + 1) * (int64_t)sizeof(int64_t),
                            err);
    }
    int64_t rows = -1;
    nock_json_walk_start(&self.walk, (nock_bytes){block->text, block->size}, reader->limits.depth,
                         err);
    self.walk.rules = &reader->rules;
    if (!err->code)
        rows = findings ? nock_json_walk_rows(&self.walk, block, in_array, survey_row, &self)
                        : nock_json_walk_rows(&self.walk, block, in_array, pass_row, &self);
    if (rows >= 0 && self.shapes && !learn_the_rest(&self, &self.shapes->row)) rows = -1;
    if (rows < 0 && !nock_json_explain_malformed(&self.walk, block, in_array) && self.walk.error_at)
        nock_json_locate(block, self.walk.error_at, err);
    nock_json_walk_free(&self.walk);
    nock_vector_free(&self.lines);
    return rows;
}
