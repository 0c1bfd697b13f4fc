"""Builds a table, writes it and reads it back through ctypes alone: LIBRARY PATH."""

import sys
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    byref,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_void_p,
    string_at,
)


class Error(Structure):
    _fields_ = (("code", c_int), ("os_error", c_int), ("message", c_char * 500), ("detail", c_int))


class Bytes(Structure):
    _fields_ = (("data", c_void_p), ("size", c_int64))


class Cell(Structure):
    _fields_ = (
        ("kind", c_int),
        ("integer", c_int64),
        ("data", c_void_p),
        ("real", c_double),
        ("months_days", c_int32 * 2),
    )


library, path = CDLL(sys.argv[1]), sys.argv[2].encode()
error = Error()
ERROR, OBJECT = POINTER(Error), c_void_p


def bind(name, result, *parameters):
    function = getattr(library, f"nock_{name}")
    function.restype, function.argtypes = result, parameters
    if parameters[-1] is not ERROR:
        return function
    return lambda *arguments: function(*arguments, byref(error))


schema = bind("schema_parse", OBJECT, c_char_p, ERROR)(b"id: int64, city: utf8")
writer = bind("create", OBJECT, c_char_p, OBJECT, OBJECT, ERROR)(path, schema, None)
rows = bind("rows_attach", OBJECT, OBJECT, ERROR)(writer)
column = bind("rows_column", OBJECT, OBJECT, c_int64, ERROR)
for number, city in (1, b"Oslo"), (2, None):
    bind("append_int", c_bool, OBJECT, c_int64, ERROR)(column(rows, 0), number)
    bind("append_string", c_bool, OBJECT, c_char_p, ERROR)(column(rows, 1), city)
    bind("rows_end", c_bool, OBJECT, ERROR)(rows)
for number, city in (3, "東京".encode()), (4, b""):
    cells = (Cell * 2)(
        bind("cell_int", Cell, c_int64)(number), bind("cell_string", Cell, c_char_p)(city)
    )
    record = bind("cell_group", Cell, POINTER(Cell), c_int64)(cells, 2)
    bind("rows_add", c_bool, OBJECT, Cell, ERROR)(rows, record)
bind("rows_close", c_bool, OBJECT, ERROR)(rows)

stream = bind("open", OBJECT, c_char_p, OBJECT, ERROR)(path, None)
batch = bind("stream_next", OBJECT, OBJECT, ERROR)(stream)
find = bind("batch_find", OBJECT, OBJECT, c_char_p, ERROR)
get_int64 = bind("get_int64", c_bool, OBJECT, c_int64, POINTER(c_int64), ERROR)
get_text = bind("get_text", c_bool, OBJECT, c_int64, POINTER(Bytes), ERROR)
for row in range(bind("batch_length", c_int64, OBJECT)(batch)):
    number, city = c_int64(), Bytes()
    get_int64(find(batch, b"id"), row, number)
    is_valid = get_text(find(batch, b"city"), row, city)
    print(number.value, string_at(city.data, city.size).decode() if is_valid else "null")
if error.code:
    sys.exit(error.message.decode())

find(batch, b"town")
print(bind("detail_name", c_char_p, c_int)(error.detail).decode())
bind("error_clear", None, ERROR)()
for name, handle in ("batch", batch), ("stream", stream), ("schema", schema):
    bind(f"{name}_release", None, OBJECT)(handle)
sys.exit(error.code)
