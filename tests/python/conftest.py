import pyarrow as pa
import pytest


@pytest.fixture
def table():
    """100 rows in batches of 30."""
    rows = range(100)
    whole = pa.table(
        {
            "id": list(rows),
            "fare": [i / 4 for i in rows],
            "city": [["Oslo", "東京", None][i % 3] for i in rows],
        },
        metadata={"source": "meter"},
    )
    return pa.Table.from_batches(whole.to_batches(30))


@pytest.fixture(scope="session")
def encode():
    """A function that gives the bytes that pyarrow writes for a table."""

    def encode(table, framing="stream", **options):
        sink = pa.BufferOutputStream()
        new = pa.ipc.new_file if framing == "file" else pa.ipc.new_stream
        with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table)
        return sink.getvalue().to_pybytes()

    return encode


@pytest.fixture
def path(tmp_path, table, encode):
    """`table` in a file that pyarrow wrote."""
    path = tmp_path / "table.arrow"
    path.write_bytes(encode(table, "file"))
    return path
