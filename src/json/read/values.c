/* Converting the flat values that wait in a column. Each is checked against the grammar here. */
#include "text/embedded_json.h"
#include "json/read/columns.h"

typedef struct group {
    nock_json_filler *filler;
    nock_json_walk *walk;
    nock_json_column *column;
    int count;
    nock_json_kinds kinds;
} group;

static bool has_bit(uint64_t bits, int i) { return bits >> i & 1; }

static nock_bytes token_at(const group *self, int i) {
    return nock_json_token(self->walk, &self->column->tokens, i);
}

/* With the quotes, if it is a string. */
static nock_bytes whole_token(const group *self, int i) {
    nock_bytes token = token_at(self, i);
    int64_t quote = has_bit(self->kinds.strings, i);
    return (nock_bytes){token.data - quote, token.size + 2 * quote};
}

/* Adds texts that stand for the tokens from `first` on. */
static bool add(const group *self, const nock_texts *texts, int first) {
    nock_text_column *values = &self->column->values;
    if (!texts->count ||
        nock_text_column_add(values, texts, self->kinds.nulls >> first, self->walk->err))
        return true;
    if (self->walk->err->detail != NOCK_VALUE_DOES_NOT_FIT) return false;
    self->filler->misfit = self->column;
    self->walk->error_at = whole_token(self, first + values->misfit).data;
    return false;
}

/* An inferred type takes only the kind of value that it came from. A given one takes whatever its
 * parser reads, so numbers may be in quotes. */
static uint64_t find_wrong_kinds(const group *self) {
    const nock_json_column *column = self->column;
    nock_json_kinds kinds = self->kinds;
    nock_type_id id = column->type->id;
    uint64_t bare = kinds.numbers | kinds.bools | kinds.nested;
    if (nock_id_is_binary(id)) return bare;
    if (!column->is_inferred || column->embeds_json) return 0;
    if (id > NOCK_DECIMAL256) return bare;
    if (nock_id_is_float(id))
        kinds.strings &= ~nock_json_tokens_non_finite(self->walk, &column->tokens, kinds.strings);
    return kinds.strings | (id == NOCK_BOOL ? kinds.numbers : kinds.bools);
}

/* Text */

/* Copies a value that is well-formed, without the space between its tokens. */
static char *put_compact(char *out, nock_bytes value) {
    nock_json_scanner scanner = {.allows_halves = true};
    for (const char *at = value.data, *end = at + value.size; at < end;) {
        const char *stop = *at == '"' ? nock_json_scan_string(&scanner, at, &(bool){false}) : NULL;
        if (stop) {
            memcpy(out, at, (size_t)(stop - at));
            out += stop - at;
            at = stop;
        } else {
            *out = *at++;
            out += !nock_json_is_space(*out);
        }
    }
    return out;
}

/* A string in an arrow.json column that is not embedded holds the JSON, as nock writes it. One that
 * holds none is itself the value. */
static char *put_string(const group *self, char *out, nock_bytes string, bool wants_json) {
    char *end = out;
    nock_json_scanner scanner = nock_json_scanner_for(self->walk);
    if (nock_json_read_string(&scanner, string.data, &end) != string.data + string.size)
        return NULL;
    if (!wants_json) return end;
    *end = '\0';
    if (!self->column->embeds_json &&
        nock_json_is_one_value((nock_bytes){out, end - out}, NOCK_MAX_DEPTH))
        return end;
    return (char *)memcpy(out, string.data, (size_t)string.size) + string.size;
}

/* Most strings need no change, so they are copied first and looked at in one piece afterwards.
 * Returns whether they stay. */
static bool try_plain_strings(const group *self) {
    nock_text_column *values = &self->column->values;
    int64_t length = values->length, null_count = values->null_count, start = values->byte_count;
    nock_texts texts = nock_json_texts(self->walk, &self->column->tokens, 0, self->count);
    if (!add(self, &texts, 0)) return false;
    const uint8_t *copied = values->bytes->data + start;
    size_t size = (size_t)(values->byte_count - start);
    self->column->has_escapes =
        memchr(copied, '"', size) || (self->walk->has_backslash && memchr(copied, '\\', size));
    if (!self->column->has_escapes) return true;
    values->length = length;
    values->null_count = null_count;
    values->byte_count = start;
    return false;
}

static bool add_texts(const group *self) {
    nock_json_walk *walk = self->walk;
    const nock_json_tokens *tokens = &self->column->tokens;
    nock_json_kinds kinds = self->kinds;
    bool wants_json = nock_type_is_json(self->column->type);
    uint64_t bare = kinds.numbers | kinds.bools | kinds.nested;
    if (!bare && !wants_json && !self->column->has_escapes && try_plain_strings(self)) return true;
    if (walk->err->code || !nock_json_tokens_are_sound(walk, tokens, bare)) return false;
    uint32_t room = 2 * NOCK_JSON_TOKENS + NOCK_TEXT_SLACK, bounds[NOCK_JSON_TOKENS + 1] = {0};
    for (int i = 0; i < self->count; i++) room += tokens->ends[i] - tokens->starts[i];
    if (!nock_vector_reserve(&walk->scratch, room, walk->err)) return false;
    char *start = (char *)walk->scratch.data, *out = start;
    for (int i = 0; i < self->count; i++) {
        out = has_bit(kinds.strings, i) ? put_string(self, out, whole_token(self, i), wants_json)
                                        : put_compact(out, token_at(self, i));
        if (!out) return false;
        bounds[i + 1] = (uint32_t)(out - start);
    }
    return add(self, &(nock_texts){start, walk->size, bounds, bounds + 1, self->count}, 0);
}

/* Other types */

/* pandas writes times as integers, which count the unit of the type. */
static nock_bytes spell_count(const group *self, nock_bytes token, char *room) {
    const nock_type *type = self->column->type;
    int64_t count;
    if (nock_parse_integer(token, true, sizeof count, &count) != NOCK_FITS) return token;
    return (nock_bytes){room, nock_printer_of(type)(room, type, (const uint8_t *)&count) - room};
}

/* A token whose text has to be made first. */
static bool add_rewritten(const group *self, int i) {
    char room[NOCK_SCALAR_ROOM + NOCK_TEXT_SLACK] = {0};
    nock_bytes token = whole_token(self, i), text;
    if (*token.data != '"') {
        if (!nock_json_tokens_are_sound(self->walk, &self->column->tokens, UINT64_C(1) << i))
            return false;
        text = spell_count(self, token, room);
    } else if (nock_json_scan_string(&(nock_json_scanner){.allows_halves = true}, token.data,
                                     &(bool){false}) == token.data + token.size) {
        text = nock_json_walk_string(self->walk, token.data, token.size);
    } else {
        return false;
    }
    const uint32_t bounds[] = {0, (uint32_t)text.size};
    return text.data && add(self, &(nock_texts){text.data, text.size, bounds, bounds + 1, 1}, i);
}

/* The parsers take more forms than JSON has, so all but the plain ones are checked afterwards. */
static bool add_as_they_are(const group *self, int first, int stop) {
    if (first == stop) return true;
    const nock_json_column *column = self->column;
    nock_texts texts = nock_json_texts(self->walk, &column->tokens, first, stop - first);
    return add(self, &texts, first) &&
           nock_json_tokens_are_sound(self->walk, &column->tokens,
                                      column->values.unusual << first & ~self->kinds.strings);
}

static bool add_values(const group *self) {
    nock_type_id id = self->column->type->id;
    uint64_t odd = nock_json_tokens_escaped(self->walk, &self->column->tokens, self->kinds.strings);
    if (id == NOCK_DURATION || (id == NOCK_TIMESTAMP && !self->filler->rules.date_format))
        odd |= self->kinds.numbers;
    int first = 0;
    for (; odd; odd &= odd - 1) {
        int i = nock_trailing_zeros(odd);
        if (!add_as_they_are(self, first, i) || !add_rewritten(self, i)) return false;
        first = i + 1;
    }
    return add_as_they_are(self, first, self->count);
}

bool nock_json_convert_tokens(nock_json_filler *filler, nock_json_column *column) {
    group self = {
        filler, &filler->walk, column, (int)(column->length - column->values.length), {0}};
    if (!self.count) return true;
    self.kinds = nock_json_tokens_sort(self.walk, &column->tokens, self.count, column->missing,
                                       column->is_map_key);
    column->missing = 0;
    uint64_t wrong = find_wrong_kinds(&self);
    if (wrong)
        return nock_json_refuse_kind(filler, column,
                                     whole_token(&self, nock_trailing_zeros(wrong)).data);
    if (column->is_map_key && self.kinds.nulls) {
        filler->misfit = column;
        return nock_json_walk_fail(self.walk,
                                   token_at(&self, nock_trailing_zeros(self.kinds.nulls)).data,
                                   NOCK_NULL_NOT_ALLOWED, "the key of a map is null");
    }
    return column->type->id == NOCK_UTF8 ? add_texts(&self) : add_values(&self);
}
