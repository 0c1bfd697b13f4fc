"""Simple types and type choices, against the values that pyarrow reads from the same input."""

import re
import subprocess
from decimal import Decimal

import pyarrow as pa
import pytest

TEXT = ["", "short", None, "a value of more than twelve bytes", "żółć", "x"]
BYTES = [None if text is None else text.encode() + b"\xff" for text in TEXT]
LISTS = [[1, 2], None, [], [None, 4], [5], [6, 7, 8]]
PAIRS = [[1, 2], None, [3, 4], [5, 6], None, [7, 8]]
INTEGERS = [0, 1, None, 100, 7, 2]
DAY = 86_400_000


def read(path):
    data = path.read_bytes()
    return (pa.ipc.open_file if data.startswith(b"ARROW1") else pa.ipc.open_stream)(data).read_all()


def write(path, *columns, deltas=False):
    """A stream with a batch for each array, as column x."""
    schema = pa.schema({"x": columns[0].type})
    options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=deltas)
    with pa.ipc.new_stream(path, schema, options=options) as writer:
        for column in columns:
            writer.write_batch(pa.record_batch([column], schema))
    return path


def has_no_bytes(type_):
    if pa.types.is_struct(type_):
        return all(has_no_bytes(field.type) for field in type_)
    if pa.types.is_fixed_size_list(type_):
        return type_.list_size == 0 or has_no_bytes(type_.value_type)
    return type_ == pa.binary(0)


def plain(scalar):
    """The value that a scalar stands for, whatever its encoding."""
    type_ = scalar.type
    if not scalar.is_valid:
        return None
    if isinstance(scalar, pa.ExtensionScalar | pa.DictionaryScalar | pa.UnionScalar):
        return plain(scalar.value)
    if pa.types.is_run_end_encoded(type_):
        return plain(scalar.value)
    if pa.types.is_struct(type_):
        return [plain(scalar[i]) for i in range(type_.num_fields)]
    if has_no_bytes(type_):
        return []
    if isinstance(scalar, pa.ListScalar):
        return [plain(item) for item in scalar.values]
    if pa.types.is_temporal(type_) and not pa.types.is_interval(type_):
        return scalar.value // DAY if pa.types.is_date64(type_) else scalar.value
    if pa.types.is_decimal(type_) or pa.types.is_floating(type_):
        return float(scalar.as_py()).hex()
    return scalar.as_py()


def values(column):
    return [plain(scalar) for scalar in column]


@pytest.fixture
def convert(nock_command, tmp_path):
    """Gives the converted table, or the message of a failure."""

    def run(source, *options):
        target = tmp_path / "out.arrows"
        command = [nock_command, "convert", "--force", *options, source, target]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1, 2), done.stderr
        return done.stderr if done.returncode else read(target)

    return run


def same(array):
    return array, array.type


def tensor(element, *shape):
    return pa.fixed_shape_tensor(element, shape)


def extension(type_, data):
    return pa.ExtensionArray.from_storage(type_, pa.array(data, type_.storage_type))


def dictionary(entries, indices=(0, 1, None, 2, 0, 1), index=None, ordered=False):
    return pa.DictionaryArray.from_arrays(
        pa.array(indices, index or pa.int8()), entries, ordered=ordered
    )


def union(mode, text_type):
    codes = pa.array([5, 2, 2, 5, 2, 5], pa.int8())
    members = [pa.array(TEXT, text_type), pa.array(INTEGERS)]
    if mode == "sparse":
        return pa.UnionArray.from_sparse(codes, members, ["t", "i"], [5, 2])
    offsets = pa.array([1, 0, 2, 3, 3, 4], pa.int32())
    return pa.UnionArray.from_dense(codes, offsets, members, ["t", "i"], [5, 2])


def entries(key, value):
    fields = [pa.field("key", key, nullable=False), pa.field("value", value)]
    return pa.large_list(pa.field("entries", pa.struct(fields), nullable=False))


INT_LIST = pa.large_list(pa.int64())
LARGE = pa.large_utf8()
GRIDS = [None if pair is None else pair * 3 for pair in PAIRS]

# Six stored rows, and the type that they read as.
TABLE = {
    "null": same(pa.nulls(6)),
    "bool": same(pa.array([True, False, None] * 2)),
    "uint16": same(pa.array(INTEGERS, pa.uint16())),
    "float32": same(pa.array([0.5, None, float("nan"), -0.0, 1e30, 2], pa.float32())),
    "time": same(pa.array(INTEGERS, pa.time32("ms"))),
    "duration": same(pa.array(INTEGERS, pa.duration("ns"))),
    "timestamp": same(pa.array(INTEGERS, pa.timestamp("us", "Asia/Tokyo"))),
    "interval": same(pa.array([(1, 2, 3), None] * 3, pa.month_day_nano_interval())),
    "sparse_union": (union("sparse", pa.utf8()), union("sparse", LARGE).type),
    "dense_union": (union("dense", pa.string_view()), union("dense", LARGE).type),
    "utf8": (pa.array(TEXT), LARGE),
    "utf8_view": (pa.array(TEXT, pa.string_view()), LARGE),
    "binary": (pa.array(BYTES), pa.large_binary()),
    "binary_view": (pa.array(BYTES, pa.binary_view()), pa.large_binary()),
    "fixed_size_binary": (pa.array([b"ab", None, b"\0\xff"] * 2, pa.binary(2)), pa.large_binary()),
    "date64": (pa.array([0, DAY - 1, None, -1, -DAY, -DAY - 1]).view(pa.date64()), pa.date32()),
    "list": (pa.array(LISTS), INT_LIST),
    "large_list_view": (pa.array(LISTS, pa.large_list_view(pa.int64())), INT_LIST),
    "overlapping_list_view": (
        pa.ListViewArray.from_arrays([4, 0, 1, 0, 5, 2], [2, 3, 4, 0, 1, 2], pa.array(TEXT)),
        pa.large_list(LARGE),
    ),
    "map": (
        pa.array([[("a", 1), ("b", None)], None, []] * 2, pa.map_(pa.utf8(), pa.int8())),
        entries(LARGE, pa.int8()),
    ),
    "fixed_size_list_of_numbers": (
        pa.array(PAIRS, pa.list_(pa.float32(), 2)),
        tensor(pa.float32(), 2),
    ),
    "fixed_size_list_of_text": (
        pa.array([["a", None], None, ["b", "c"]] * 2, pa.list_(pa.utf8(), 2)),
        pa.large_list(LARGE),
    ),
    "tensor": same(extension(tensor(pa.int16(), 2, 3), GRIDS)),
    "named_tensor": same(extension(pa.fixed_shape_tensor(pa.int8(), [2, 3], ["h", "w"]), GRIDS)),
    "permuted_tensor": same(
        extension(pa.fixed_shape_tensor(pa.int8(), [2, 3], permutation=[1, 0]), GRIDS)
    ),
    "json": (extension(pa.json_(), ["1", None, "[]"] * 2), pa.json_(LARGE)),
    "uuid": same(extension(pa.uuid(), [bytes(range(16)), None] * 3)),
    "categorical": (
        dictionary(pa.array(["c", "a", "b", "unused"]), index=pa.uint64(), ordered=True),
        pa.dictionary(pa.int32(), LARGE, ordered=True),
    ),
    "dictionary_with_repeats": (dictionary(pa.array(["a", "b", "a"])), LARGE),
    "dictionary_with_a_null": (dictionary(pa.array(["a", None, "b"])), LARGE),
    "dictionary_of_numbers": (dictionary(pa.array([1.5, 2.5, None])), pa.float64()),
    "dictionary_of_lists": (dictionary(pa.array(LISTS)), INT_LIST),
    "runs": (pa.RunEndEncodedArray.from_arrays([2, 3, 6], pa.array(TEXT[1:4])), LARGE),
    "no_bytes": (pa.array([b"", None] * 3, pa.binary(0)), tensor(pa.uint8(), 0)),
    "no_numbers": (pa.array([[], None] * 3, pa.list_(pa.float32(), 0)), tensor(pa.float32(), 0)),
    "lists_of_no_bytes": (
        pa.array([[b""] * 3, None] * 3, pa.list_(pa.binary(0), 3)),
        tensor(pa.uint8(), 3, 0),
    ),
}


def nest(array, type_):
    """Six rows of list<struct<v>> over the array, with nulls that hide some of its values."""
    hidden = pa.array([False, False, False, False, True, False])
    structs = pa.StructArray.from_arrays([array], ["v"], mask=hidden)
    offsets = pa.array([0, 1, 3, 3, 4, 6, 6], pa.int32())
    mask = pa.array([True, False, False, False, False, True])
    lists = pa.ListArray.from_arrays(offsets, structs, mask=mask)
    return lists, pa.large_list(pa.struct({"v": type_}))


@pytest.mark.parametrize("nested", [False, True], ids=["flat", "nested"])
@pytest.mark.parametrize("name", TABLE)
def test_each_stored_type_reads_as_its_simple_type(convert, tmp_path, name, nested):
    array, expected = nest(*TABLE[name]) if nested else TABLE[name]
    source = write(tmp_path / "in.arrows", array, array.slice(1))
    stored = values(read(source)["x"])
    for options, rows in ([], stored), (["--rows", "3:9"], stored[3:9]):
        table = convert(source, "--simple", *options)
        assert isinstance(table, pa.Table), table
        table.validate(full=True)
        assert table["x"].type == expected
        assert values(table["x"]) == rows


@pytest.mark.parametrize(
    ("second", "deltas", "expected"),
    [
        (["a", "b", "c", "d"], True, pa.dictionary(pa.int32(), LARGE)),
        (["a", "b", "c", "d"], False, pa.dictionary(pa.int32(), LARGE)),
        (["a", "b", "c", "a"], True, LARGE),
        (["b", "a", "c", "d"], False, LARGE),
    ],
    ids=["delta", "longer_replacement", "repeat_in_a_delta", "reordered"],
)
def test_a_dictionary_is_a_categorical_while_it_only_grows(
    convert, tmp_path, second, deltas, expected
):
    batches = dictionary(pa.array(["a", "b", "c"])), dictionary(pa.array(second), [3, 0, 1])
    source = write(tmp_path / "in.arrows", *batches, deltas=deltas)
    column = convert(source, "--simple")["x"]
    assert column.type == expected
    assert values(column) == values(read(source)["x"])


@pytest.mark.parametrize(
    "type_",
    [pa.decimal32(9, 2), pa.decimal64(18, -3), pa.decimal128(18, 25), pa.decimal256(18, 5)],
    ids=str,
)
def test_a_decimal_reads_as_what_is_chosen(convert, tmp_path, type_):
    unscaled = [1, -1, None, 10**type_.precision - 1, -123456789, 0]
    data = b"".join((n or 0).to_bytes(type_.byte_width, "little", signed=True) for n in unscaled)
    buffers = [pa.array(unscaled).buffers()[0], pa.py_buffer(data)]
    source = write(tmp_path / "in.arrows", pa.Array.from_buffers(type_, 6, buffers))
    floats = [None if n is None else float(Decimal(n).scaleb(-type_.scale)) for n in unscaled]

    assert re.search("column x: .* float64, int64 or decimal", convert(source, "--simple"))
    assert convert(source, "--simple", "--type", "x=float64")["x"].to_pylist() == floats
    assert convert(source, "--type", "x=INT64")["x"].to_pylist() == unscaled
    assert convert(source, "--simple", "--type", "x=decimal").equals(read(source))


def test_nested_decimals_round_correctly(convert, tmp_path):
    digits = ["0.1", "9007199254740993", None, "-1e-38", "12345678901234567890.123456789", "1e37"]
    array = pa.array([digit and Decimal(digit) for digit in digits], pa.decimal256(76, 38))
    nested, expected = nest(dictionary(array, range(6)), pa.float64())
    column = convert(write(tmp_path / "in.arrows", nested), "--simple", "--type", "x=float64")["x"]
    assert column.type == expected
    assert values(column) == values(nested)


@pytest.mark.parametrize(
    ("name", "choice", "expected"),
    [
        ("tensor", "list", pa.list_(pa.int16())),
        ("categorical", "values", pa.utf8()),
        ("utf8", "utf8_view", pa.string_view()),
        ("binary_view", "Binary", pa.binary()),
        ("list", "list_view<int64>", pa.list_view(pa.int64())),
        ("overlapping_list_view", "list<utf8_view>", pa.list_(pa.string_view())),
        ("fixed_size_list_of_numbers", "tensor", tensor(pa.float32(), 2)),
    ],
)
def test_one_column_reads_as_its_choice(convert, tmp_path, name, choice, expected):
    array = TABLE[name][0]
    column = convert(write(tmp_path / "in.arrows", array), "--type", f"x={choice}")["x"]
    column.validate(full=True)
    assert column.type == expected
    assert values(column) == values(array)


@pytest.mark.parametrize(
    ("array", "option", "message"),
    [
        (pa.array([b"a", b"\xff"]), "--type=x=utf8", "column x, row 1: .*UTF-8"),
        (pa.array([[1], [None]], pa.list_(pa.int8(), 1)), "--simple", "row 1: .*null element"),
        (pa.array([1]), "--type=x=binary", "column x: cannot convert int64 to binary"),
    ],
)
def test_what_does_not_fit_is_named(convert, tmp_path, array, option, message):
    assert re.search(message, convert(write(tmp_path / "in.arrows", array), option))


def check_file(convert, source, twin):
    """Reads the file with simple types, making each choice that an error asks for."""
    choices = []
    while isinstance(table := convert(source, "--simple", *choices), str):
        refusal = re.search(r"column ([^:,.]+)[:,.].*(undeclared|null element)", table)
        assert refusal, table
        name = refusal[1]
        if refusal[2] == "undeclared":
            schema = read(twin).schema
            choices += [f"--type={f.name}=float64" for f in schema if "decimal" in str(f.type)]
        else:
            choices.append(f"--type={name}=list")
        assert len(set(choices)) == len(choices), table

    stored = read(twin)
    assert table.column_names == stored.column_names
    assert table.num_rows == stored.num_rows
    for i, name in enumerate(stored.column_names):
        assert not re.search(r"view|date64|run_end|\bmap<|\blist<", str(table.field(i).type))
        if not table.select([i]).equals(stored.select([i])):
            assert values(table[i]) == values(stored[i]), f"{source}: {name}"


def test_every_gold_file_reads_with_simple_types(convert, gold_folder):
    folder = gold_folder / "arrow-ipc-stream" / "integration"
    sources = sorted([*folder.glob("*/*.stream"), *folder.glob("*/*.arrow_file")])
    assert sources
    for source in sources:
        check_file(convert, source, source)


def test_every_corpus_file_reads_with_simple_types(convert, corpus_folder):
    sources = sorted((corpus_folder / "valid").iterdir())
    assert sources
    for source in sources:
        # Its second stream has another schema, which is an error whatever the types.
        if source.stem != "streams_concatenated":
            check_file(convert, source, corpus_folder / "expected" / f"{source.stem}.arrows")


def test_extension_metadata_without_a_name_does_not_become_a_tensors(nock_command, tmp_path):
    stray = {"ARROW:extension:metadata": "stray", "unit": "m"}
    schema = pa.schema([pa.field("x", pa.list_(pa.int8(), 2), metadata=stray)])
    with pa.ipc.new_file(tmp_path / "in.arrow", schema) as writer:
        writer.write_table(pa.table({"x": [[1, 2]]}, schema))
    command = [nock_command, "convert", "--simple", "in.arrow", "out.arrow"]
    subprocess.run(command, cwd=tmp_path, check=True)
    field = pa.ipc.open_file(tmp_path / "out.arrow").schema.field("x")
    assert field.type == pa.fixed_shape_tensor(pa.int8(), [2])
    assert field.metadata == {b"unit": b"m"}
