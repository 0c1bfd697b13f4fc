/* Writes the result of any SQLite query to an Arrow file: example_sqlite DB QUERY OUT.arrow
 *
 * In SQLite each value has its own type, so a column's is known only after the last row. The rows
 * therefore wait in a temporary database, which keeps memory flat and runs the query only once.
 * A column that mixes types becomes a union, which loses nothing; CAST it to choose one type. */
#include <nock/nock.h>

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    INTEGER = 1 << SQLITE_INTEGER,
    REAL = 1 << SQLITE_FLOAT,
    TEXT = 1 << SQLITE_TEXT,
    BLOB = 1 << SQLITE_BLOB
};

typedef struct column {
    int classes; /* a bit for each storage class seen */
    bool huge;   /* it has an integer that a double may not hold exactly */
    nock_cell member;
} column;

static bool check(sqlite3 *db, int status, nock_error *err) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return !err->code;
    return nock_fail(err, NOCK_IO, "SQLite: %s", sqlite3_errmsg(db));
}

static bool step(sqlite3_stmt *statement, nock_error *err) {
    if (err->code) return false;
    int status = sqlite3_step(statement);
    return check(sqlite3_db_handle(statement), status, err) && status == SQLITE_ROW;
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql, nock_error *err) {
    sqlite3_stmt *statement = NULL, *second = NULL;
    if (!err->code && check(db, sqlite3_prepare_v2(db, sql, -1, &statement, &sql), err))
        check(db, sqlite3_prepare_v2(db, sql, -1, &second, NULL), err);
    if (!statement || second) nock_fail(err, NOCK_MISUSE, "give exactly one statement");
    sqlite3_finalize(second);
    return statement;
}

/* Prepares `start` followed by a list such as "c1,c2)" or "?1,?2)". */
static sqlite3_stmt *prepare_list(sqlite3 *db, const char *start, char item, int count,
                                  nock_error *err) {
    sqlite3_str *text = sqlite3_str_new(db);
    for (int i = 1; i <= count; i++)
        sqlite3_str_appendf(text, "%s%c%d%s", i == 1 ? start : ",", item, i, i == count ? ")" : "");
    char *sql = sqlite3_str_finish(text);
    if (!sql) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    sqlite3_stmt *statement = prepare(db, sql, err);
    sqlite3_free(sql);
    return statement;
}

/* Columns that are declared without a type keep every value as it is. */
static void spool_rows(sqlite3_stmt *query, sqlite3 *spool, column *columns, int count,
                       nock_error *err) {
    sqlite3_stmt *create = prepare_list(spool, "CREATE TABLE result(", 'c', count, err);
    step(create, err);
    sqlite3_finalize(create);
    check(spool, sqlite3_exec(spool, "BEGIN", NULL, NULL, NULL), err);
    sqlite3_stmt *insert = prepare_list(spool, "INSERT INTO result VALUES(", '?', count, err);
    while (step(query, err)) {
        for (int c = 0; c < count; c++) {
            int class = sqlite3_column_type(query, c);
            int64_t integer = class == SQLITE_INTEGER ? sqlite3_column_int64(query, c) : 0;
            if (class != SQLITE_NULL) columns[c].classes |= 1 << class;
            columns[c].huge |= integer > 1LL << 53 || integer < -(1LL << 53);
            check(spool, sqlite3_bind_value(insert, c + 1, sqlite3_column_value(query, c)), err);
        }
        step(insert, err);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

/* For a column that has no value to go by. */
static int declared_class(const char *declared) {
    static const char *const words[] = {"%INT%", "%REAL%", "%FLOA%", "%DOUB%", "%BLOB%"};
    static const int classes[] = {INTEGER, REAL, REAL, REAL, BLOB};
    for (size_t i = 0; declared && i < sizeof words / sizeof *words; i++)
        if (sqlite3_strlike(words[i], declared, 0) == 0) return classes[i];
    return TEXT;
}

static const char *type_text(column *c, const char *declared) {
    if (!c->classes) c->classes = declared_class(declared);
    if (c->classes == (INTEGER | REAL) && !c->huge) c->classes = REAL;
    switch (c->classes) {
    case INTEGER: return "int64";
    case REAL: return "float64";
    case TEXT: return "utf8";
    case BLOB: return "binary";
    default: return "dense_union<integer: int64, real: float64, text: utf8, blob: binary>";
    }
}

static nock_schema *choose_schema(sqlite3_stmt *query, column *columns, int count,
                                  nock_error *err) {
    nock_field *fields = calloc((size_t)count, sizeof *fields);
    if (!fields) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    for (int c = 0; fields && c < count; c++) {
        const char *type = type_text(&columns[c], sqlite3_column_decltype(query, c));
        fields[c].name = sqlite3_column_name(query, c);
        fields[c].type = nock_type_parse(type, err);
    }
    nock_schema *schema = nock_schema_create(fields, count, NULL, err);
    for (int c = 0; fields && c < count; c++) nock_type_release(fields[c].type);
    free(fields);
    return schema;
}

static nock_cell cell_of(sqlite3_stmt *row, int c, column *of) {
    int class = sqlite3_column_type(row, c);
    if (class == SQLITE_NULL) return nock_cell_null();
    if (class == SQLITE_INTEGER) {
        of->member = nock_cell_int(sqlite3_column_int64(row, c));
    } else if (class == SQLITE_FLOAT) {
        of->member = nock_cell_float(sqlite3_column_double(row, c));
    } else {
        const void *bytes = sqlite3_column_blob(row, c);
        of->member = nock_cell_bytes(bytes ? bytes : "", sqlite3_column_bytes(row, c));
    }
    bool mixed = of->classes & (of->classes - 1);
    return mixed ? nock_cell_member(class - SQLITE_INTEGER, &of->member) : of->member;
}

static void write_rows(sqlite3 *spool, const nock_schema *schema, column *columns, int count,
                       const char *path, nock_error *err) {
    nock_cell *cells = calloc((size_t)count, sizeof *cells);
    if (!cells) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    sqlite3_stmt *row = prepare(spool, "SELECT * FROM result", err);
    nock_rows *rows = nock_rows_attach(nock_create(path, schema, NULL, err), err);
    while (cells && step(row, err)) {
        for (int c = 0; c < count; c++) cells[c] = cell_of(row, c, &columns[c]);
        nock_rows_add(rows, nock_cell_group(cells, count), err);
    }
    nock_rows_close(rows, err);
    sqlite3_finalize(row);
    free(cells);
}

static void export_query(sqlite3_stmt *query, const char *path, nock_error *err) {
    int count = sqlite3_column_count(query);
    column *columns = count ? calloc((size_t)count, sizeof *columns) : NULL;
    if (!columns) {
        nock_fail(err, NOCK_MISUSE, "%s", count ? "out of memory" : "the query has no columns");
        return;
    }
    sqlite3 *spool = NULL;
    int status = sqlite3_open("", &spool);
    check(spool, status, err);
    spool_rows(query, spool, columns, count, err);
    nock_schema *schema = choose_schema(query, columns, count, err);
    write_rows(spool, schema, columns, count, path, err);
    nock_schema_release(schema);
    sqlite3_close(spool);
    free(columns);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s DATABASE QUERY OUT.arrow\n", argv[0]);
        return 2;
    }
    nock_error err = {0};
    sqlite3 *db = NULL;
    int status = sqlite3_open_v2(argv[1], &db, SQLITE_OPEN_READONLY, NULL);
    check(db, status, &err);
    sqlite3_stmt *query = prepare(db, argv[2], &err);
    if (!err.code) export_query(query, argv[3], &err);
    sqlite3_finalize(query);
    sqlite3_close(db);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    return err.code != NOCK_OK;
}
