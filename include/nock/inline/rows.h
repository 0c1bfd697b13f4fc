/* The bodies of the inline functions of nock/rows.h, which includes this. */

NOCK_INLINE_API nock_cell nock_cell_of(nock_cell_kind kind, int64_t integer, const void *data) {
    nock_cell cell = {kind, integer, data, 0, {0, 0}};
    return cell;
}

NOCK_INLINE_API nock_cell nock_cell_null(void) { return nock_cell_of(NOCK_CELL_NULL, 0, NULL); }

NOCK_INLINE_API nock_cell nock_cell_bool(bool value) {
    return nock_cell_of(NOCK_CELL_BOOL, value, NULL);
}

NOCK_INLINE_API nock_cell nock_cell_int(int64_t value) {
    return nock_cell_of(NOCK_CELL_INT, value, NULL);
}

NOCK_INLINE_API nock_cell nock_cell_uint(uint64_t value) {
    return nock_cell_of(NOCK_CELL_UINT, (int64_t)value, NULL);
}

NOCK_INLINE_API nock_cell nock_cell_float(double value) {
    nock_cell cell = nock_cell_of(NOCK_CELL_FLOAT, 0, NULL);
    cell.real = value;
    return cell;
}

NOCK_INLINE_API nock_cell nock_cell_bytes(const void *data, int64_t size) {
    return nock_cell_of(NOCK_CELL_BYTES, size, data);
}

NOCK_INLINE_API nock_cell nock_cell_string(const char *text) {
    return text ? nock_cell_bytes(text, (int64_t)strlen(text)) : nock_cell_null();
}

NOCK_INLINE_API nock_cell nock_cell_decimal(const char *text) {
    return text ? nock_cell_of(NOCK_CELL_DECIMAL, (int64_t)strlen(text), text) : nock_cell_null();
}

NOCK_INLINE_API nock_cell nock_cell_interval(int32_t months, int32_t days, int64_t nanoseconds) {
    nock_cell cell = nock_cell_of(NOCK_CELL_INTERVAL, nanoseconds, NULL);
    cell.months_days[0] = months;
    cell.months_days[1] = days;
    return cell;
}

NOCK_INLINE_API nock_cell nock_cell_group(const nock_cell *cells, int64_t count) {
    return nock_cell_of(NOCK_CELL_GROUP, count, cells);
}

NOCK_INLINE_API nock_cell nock_cell_member(int64_t member, const nock_cell *value) {
    return nock_cell_of(NOCK_CELL_MEMBER, member, value);
}

NOCK_API bool nock_rows_add_parts(nock_rows *rows, nock_cell_kind kind, int64_t count,
                                  const void *cells, nock_error *err);

/* The parts go in registers. A whole cell would go through memory, and stall the processor. */
NOCK_INLINE_API bool nock_rows_add(nock_rows *rows, nock_cell record, nock_error *err) {
    return nock_rows_add_parts(rows, record.kind, record.integer, record.data, err);
}
