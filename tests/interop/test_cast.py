"""The cast, against those of pyarrow and DuckDB, on random values of every flat type."""

import ctypes
import itertools
import random
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest

POINTER = ctypes.c_void_p
DOES_NOT_FIT = "value_does_not_fit"


class Error(ctypes.Structure):
    _fields_ = (
        ("code", ctypes.c_int),
        ("os_error", ctypes.c_int),
        ("message", ctypes.c_char * 500),
        ("detail", ctypes.c_int),
    )


def load(path):
    library = ctypes.CDLL(str(path))
    for name in ("nock_type_import", "nock_array_import", "nock_array_cast"):
        getattr(library, name).restype = POINTER
    library.nock_detail_name.restype = ctypes.c_char_p
    return library


def import_type(library, type_, err):
    schema = ctypes.create_string_buffer(72)
    type_._export_to_c(ctypes.addressof(schema))
    return POINTER(library.nock_type_import(schema, err))


@pytest.fixture(scope="module")
def cast(libnock_path):
    """Gives the cast array, or the name of the error's detail."""
    library = load(libnock_path)

    def run(array, to):
        error, exchange = Error(), ctypes.create_string_buffer(80)
        err = ctypes.byref(error)
        types = [import_type(library, type_, err) for type_ in (array.type, to)]
        array._export_to_c(ctypes.addressof(exchange))
        given = POINTER(library.nock_array_import(exchange, types[0], None, err))
        result = POINTER(library.nock_array_cast(given, types[1], None, err))
        library.nock_array_export(result, exchange, err)
        for made in (given, result):
            library.nock_array_release(made)
        for type_ in types:
            library.nock_type_release(type_)
        if error.code:
            return library.nock_detail_name(error.detail).decode()
        found = pa.Array._import_from_c(ctypes.addressof(exchange), to)
        found.validate(full=True)
        return found

    return run


INTEGERS = [pa.type_for_alias(f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = [pa.float32(), pa.float64()]
DECIMALS = [pa.decimal128(9, 2), pa.decimal128(38, 6), pa.decimal256(60, 0), pa.decimal256(76, 30)]
UNITS = ("s", "ms", "us", "ns")
TIMESTAMPS = [pa.timestamp(unit, zone) for unit in UNITS for zone in (None, "UTC")]
DURATIONS = [pa.duration(unit) for unit in UNITS]
TIMES = [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")]


def random_value(rng, type_):
    """One value after a null, sliced so that it has an offset."""
    number = (
        rng.choice((1, -1)) * rng.getrandbits(rng.randrange(1, 65)) * 10 ** rng.choice((0, 3, 9))
    )
    if pa.types.is_floating(type_):
        number /= 2 ** rng.choice((0, 0, 2))
    elif pa.types.is_decimal(type_):
        number = Decimal(f"{number % 10**type_.precision}e-{rng.choice((0, type_.scale))}")
    elif pa.types.is_time(type_):
        number %= 86400 * 1000 ** UNITS.index(type_.unit)
    try:
        return pa.array([None, None, number], type_)[1:]
    except (OverflowError, pa.ArrowInvalid):
        return random_value(rng, type_)


def pyarrow_cast(array, to):
    try:
        return array.cast(to)
    except pa.ArrowInvalid:
        return DOES_NOT_FIT


@pytest.mark.parametrize("family", [INTEGERS, DECIMALS, TIMESTAMPS, DURATIONS, TIMES])
def test_values_and_refusals_are_those_of_pyarrow(cast, family):
    rng = random.Random(1)
    for old, new in itertools.permutations(family, 2):
        for _ in range(40):
            array = random_value(rng, old)
            assert cast(array, new) == pyarrow_cast(array, new), (array, new)


def test_numbers_of_another_kind_are_equal_or_refused(cast):
    rng = random.Random(2)
    pairs = [*itertools.product(INTEGERS, FLOATS + DECIMALS), FLOATS]
    for old, new in pairs + [pair[::-1] for pair in pairs]:
        for _ in range(40):
            array = random_value(rng, old)
            found = cast(array, new)
            if isinstance(found, pa.Array):
                assert found.to_pylist() == array.to_pylist(), new
            else:
                assert found == DOES_NOT_FIT
                # pyarrow rounds some values that nock refuses.
                expected = pyarrow_cast(array, new)
                assert expected is DOES_NOT_FIT or expected.to_pylist() != array.to_pylist()


@pytest.mark.parametrize("type_", INTEGERS + FLOATS + DECIMALS + TIMES + TIMESTAMPS[-2:], ids=str)
def test_each_library_reads_the_text_of_the_other(cast, type_):
    rng = random.Random(3)
    array = pa.concat_arrays([random_value(rng, type_) for _ in range(600)])
    if not pa.types.is_floating(type_):
        assert cast(array.cast(pa.string()), type_) == array
    text = cast(array, pa.string())
    assert cast(text, type_) == array
    if not pa.types.is_time(type_):
        assert text.cast(type_) == array


def test_a_dictionary_has_the_entries_that_pyarrow_finds(cast):
    rng = random.Random(4)
    array = pa.array([rng.choice((None, "x" * rng.randrange(40))) for _ in range(2000)])
    assert cast(array, pa.dictionary(pa.int32(), pa.string())) == array.dictionary_encode()


SQL_NUMBERS = [
    *(u + name for u in ("", "U") for name in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")),
    *("BOOLEAN", "FLOAT", "DOUBLE", "DECIMAL(4, 1)", "DECIMAL(18, 3)", "DECIMAL(38, 10)"),
]
SQL_TIMES = ["DATE", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP", "TIMESTAMP_NS", "TIMESTAMPTZ"]


def random_number_text(rng):
    whole = rng.getrandbits(rng.choice((1, 4, 7, 15, 24, 31, 53, 64)))
    return rng.choice(("", "-")) + str(whole) + rng.choice(("", "", ".5", ".25", ".1", ".007"))


def random_time_text(rng):
    day = f"{rng.randrange(1700, 2250)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}"
    clock = f" {rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"
    return day + rng.choice(("", clock, f"{clock}.{rng.randrange(10 ** rng.choice((3, 6, 9)))}"))


@pytest.fixture(scope="module")
def duckdb_cast():
    """Gives a null for each value that DuckDB refuses."""
    db = duckdb.connect(config={"threads": 1})
    db.execute("SET TimeZone = 'UTC'")

    def run(array, to):
        rows = db.from_arrow(pa.table({"x": array})).select(f"try_cast(x AS {to})")
        return rows.to_arrow_table().column(0).combine_chunks()

    return run


def exactly(array):
    """Python's numbers compare exactly, but its times lack nanoseconds."""
    if pa.types.is_temporal(array.type):
        return (
            array.cast(pa.timestamp("ns", getattr(array.type, "tz", None)))
            .cast("int64")
            .to_pylist()
        )
    return array.to_pylist()


@pytest.mark.parametrize(
    ("names", "random_text"), [(SQL_NUMBERS, random_number_text), (SQL_TIMES, random_time_text)]
)
def test_a_value_is_cast_as_by_duckdb_unless_duckdb_changes_it(
    cast, duckdb_cast, names, random_text
):
    rng = random.Random(5)
    texts = pa.array([random_text(rng) if rng.randrange(10) else None for _ in range(100)])
    for old, new in itertools.permutations(names, 2):
        array = duckdb_cast(texts, old)
        expected = duckdb_cast(array, new)
        is_taken = [isinstance(cast(array[i : i + 1], expected.type), pa.Array) for i in range(100)]
        for taken, before, after in zip(is_taken, exactly(array), exactly(expected), strict=True):
            assert taken or before != after, (old, new, before)
        # DuckDB has no cast between some units.
        is_taken = [
            taken and valid
            for taken, valid in zip(is_taken, expected.is_valid().to_pylist(), strict=True)
        ]
        found, wanted = cast(array.filter(is_taken), expected.type), expected.filter(is_taken)
        if "DECIMAL" in old + new and ("FLOAT" in (old, new) or "DOUBLE" in (old, new)):
            # DuckDB scales in floating point, which can be a step off.
            floats = [[float(x) for x in each.to_pylist()] for each in (found, wanted)]
            assert floats[0] == pytest.approx(
                floats[1], rel=3e-7 if "FLOAT" in old + new else 1e-15
            )
        else:
            assert found == wanted, (old, new)


@pytest.mark.parametrize("name", SQL_NUMBERS + SQL_TIMES)
def test_nock_and_duckdb_read_the_text_of_each_other_at_any_depth(cast, duckdb_cast, name):
    rng = random.Random(6)
    random_text = random_time_text if name in SQL_TIMES else random_number_text
    array = duckdb_cast(pa.array([random_text(rng) for _ in range(2000)]), name)
    assert duckdb_cast(cast(array, pa.string()), name) == array

    offsets = [0, *sorted(rng.randrange(2000) for _ in range(300))]
    fields = pa.StructArray.from_arrays([duckdb_cast(array, "VARCHAR")], ["a"])
    lists = pa.ListArray.from_arrays(offsets, fields)
    expected = duckdb_cast(lists, f"STRUCT(a {name})[]")
    assert cast(lists, expected.type) == expected
