"""What each workload must give, worked out with pyarrow, and the check of a result against it."""

import math

import data
import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet

GLANCE_ROWS = 10
SAMPLE_ROWS = 200
NOCK_DISTINCT_ERROR, PEER_DISTINCT_ERROR = 0.02, 0.15
WRITING = ("write", "append", "csv", "jsonl", "parquet")
COUNTING = ("equal", "count", "iterate")


class WrongResult(Exception):
    pass


def figures(column):
    low, high = pc.min_max(column).values()
    mean = pc.mean(column).as_py() if isinstance(low.as_py(), int | float) else None
    return column.null_count, low, high, mean, pc.count_distinct(column).as_py()


def expect(workload, store):
    """The number of rows, and a table that ends as they do; of a summary, its figures."""
    op, settings, table = workload.op, workload.settings, store.table(workload.data)
    if "skip" in settings:
        table = pa.Table.from_batches(batch[settings["skip"] :] for batch in table.to_batches())
    if op in ("take", "filter"):
        picks, batches = store.table(workload.other), table.to_batches()
        last = pa.table(batches[-1])
        if workload.data.shape == "views":
            last = last.set_column(1, "line", last["line"].cast(pa.utf8()))
        last = last.take(picks["index"]) if op == "take" else last.filter(picks["mask"])
        return len(last) * len(batches), last
    if op == "summarize":
        return table.num_columns, {name: figures(table[name]) for name in table.column_names}
    if "condition" in settings:
        table = duckdb.from_arrow(table).filter(settings["condition"]).to_arrow_table()
    elif op == "cast" and not settings["into"].startswith(("utf8", "dictionary")):
        table = table.cast(pa.schema({"value": settings["into"]}))
    elif op == "append":
        table = pa.concat_tables([table, store.table(workload.other)])
    elif op == "drifted":
        table = pa.concat_tables([table, store.table(workload.other)], promote_options="permissive")
    elif op in ("head", "tail"):
        table = table[:GLANCE_ROWS] if op == "head" else table[-GLANCE_ROWS:]
    elif op.startswith("build_") and op != "build_rows":
        table = table.select([op.removeprefix("build_")])
    elif "column" in settings:
        table = table.select([settings["column"]])
    if "columns" in settings:
        table = table.select(settings["names"].split())
    return len(table), table


def same_values(found, wanted):
    if pa.types.is_decimal(wanted.type):
        # Libraries differ in the last bit of the float.
        error = pc.abs(pc.subtract(found, wanted.cast(pa.float64())))
        return pc.max(error).as_py() < 1e-9
    if wanted.type == pa.float64() and found.type in (pa.utf8(), pa.string_view()):
        # Libraries spell a float differently, but it must read back the same.
        found = found.cast(pa.float64())
    if found.type == wanted.type and not pa.types.is_dictionary(wanted.type):
        return found.equals(wanted)
    return found[-SAMPLE_ROWS:].to_pylist() == wanted[-SAMPLE_ROWS:].to_pylist()


def read_text(path, table):
    """The columns of both whose text is the same whoever prints it."""
    exact = (pa.int64(), pa.float64(), pa.utf8())
    schema = pa.schema(field for field in table.schema if field.type in exact)
    if path.suffix == ".csv":
        options = pa.csv.ConvertOptions(
            column_types=schema,
            include_columns=schema.names,
            null_values=[""],
            strings_can_be_null=True,
        )
        found = pa.csv.read_csv(path, convert_options=options)
    else:
        options = pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
        found = pa.json.read_json(path, parse_options=options)
    return found, table.select(schema.names)


def inferred_alike(found, table):
    """The columns of both for which every library infers a type that holds the same values."""
    kinds = (pa.types.is_integer, pa.types.is_float64, pa.types.is_string, pa.types.is_nested)
    kept = [field.name for field in table.schema if any(kind(field.type) for kind in kinds)]
    if sorted(found.column_names) != sorted(table.column_names):
        raise WrongResult("gave other columns")
    return found.select(kept), table.select(kept)


def verify_summary(path, columns, of_peer):
    error = PEER_DISTINCT_ERROR if of_peer else NOCK_DISTINCT_ERROR
    for row, (name, wanted) in zip(data.read(path).to_pylist(), columns.items(), strict=True):
        nulls, low, high, mean, distinct = wanted
        bounds = pa.array([row["min"], row["max"]]).cast(low.type)
        if not (
            (row["nulls"], *bounds) == (nulls, low, high)
            and math.isclose(row["mean"] or 0, mean or 0, rel_tol=1e-6)
            and math.isclose(row["distinct"], distinct, rel_tol=error)
        ):
            raise WrongResult(f"gave wrong figures for column {name}")


def verify(path, table, whole, inferred=False):
    """Fails unless the file holds the whole table, or else its last rows."""
    if path.suffix in (".csv", ".jsonl"):
        found, table = read_text(path, table)
    else:
        found = pa.parquet.read_table(path) if path.suffix == ".parquet" else data.read(path)
    if inferred:
        found, table = inferred_alike(found, table)
    if not whole and 0 < len(found) < len(table):
        table = table[-len(found) :]
    if found.shape != table.shape:
        raise WrongResult(f"gave the shape {found.shape}, not {table.shape}")
    for name, column, wanted in zip(table.column_names, found.columns, table.columns, strict=True):
        if not same_values(column, wanted):
            raise WrongResult(f"gave wrong values in column {name}")
