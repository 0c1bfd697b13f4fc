"""Reading CSV, JSON and Parquet, and the options and notices that go with them."""

import gzip
import io
import pickle
import warnings
import zipfile
from datetime import date
from types import SimpleNamespace

import nock
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = [{"id": 1, "city": "Oslo"}, {"id": 2, "city": "Tromsø"}]
TEXTS = {
    "csv": "id,city\n1,Oslo\n2,Tromsø\n".encode(),
    "tsv": "id\tcity\n1\tOslo\n2\tTromsø\n".encode(),
    "jsonl": '{"id":1,"city":"Oslo"}\n{"id":2,"city":"Tromsø"}\n'.encode(),
    "json": '[{"id":1,"city":"Oslo"},{"id":2,"city":"Tromsø"}]'.encode(),
}


def csv(text, **options):
    return nock.read(text.encode(), file_type="csv", **options)


@pytest.mark.parametrize("kind", TEXTS)
def test_the_name_of_a_path_or_file_object_tells_the_type_of_text(tmp_path, kind):
    text, path = TEXTS[kind], tmp_path / f"a.{kind}"
    path.write_bytes(text)
    (zipped := tmp_path / f"a.{kind}.gz").write_bytes(gzip.compress(text))
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr(path.name, text)
    unpacked = SimpleNamespace(read=io.BytesIO(text).read, name=f"a.{kind}.bz2")
    with open(path, "rb") as file, open(zipped, "rb") as raw, gzip.open(zipped) as unzipped:
        member = zipfile.Path(archive, path.name).open("rb")
        for source in path, zipped, file, raw, unzipped, member, unpacked:
            with nock.open(source) as reader:
                assert (reader.file_type, reader.to_pylist()) == (kind, ROWS)
    assert nock.read(text, file_type=kind).to_pylist() == ROWS
    with pytest.raises(nock.InvalidError, match="file_type="):
        nock.read(text)


def test_each_option_for_text_arrives():
    assert csv("a;b,c\n1;2,3\n", delimiter=";").column_names == ["a", "b,c"]
    assert csv("a,b\n'x,y',z\n", quote="'").row(0) == {"a": "x,y", "b": "z"}
    assert csv('a,b\n"x",z\n', quote="").row(0) == {"a": '"x"', "b": "z"}
    assert len(csv("a,b\nc,d\n", header=False)) == 2
    assert csv("x,y\na,b\n1,2\n", skip=1).to_pydict() == {"a": [1], "b": [2]}
    assert csv("a;b\n1,500;2\n", decimal=",")["a"][0] == 1.5
    assert csv("a,b\n01/02/2024,1\n", date_format="%d/%m/%Y")["a"][0] == date(2024, 2, 1)
    assert csv("a,b\n1,2\n?,3\n", nulls="?")["a"].to_pylist() == [1, None]
    assert csv("a,b\n1,2\n", schema="a: utf8, b: int8") == nock.table(
        [("1", 2)], "a: utf8, b: int8"
    )
    assert csv("a,b\n1,2\n# note\n3,4\n", comment="#")["a"].to_pylist() == [1, 3]
    assert csv("a,b\n1,2\n3\n4,5\n", fill_rows=True)["b"].to_pylist() == [2, None, 5]
    assert csv("a,b\n1,2\nSource: us\n", skip_footer=1)["a"].to_pylist() == [1]
    assert csv('a,b\n1,"5\\""\n', escapes="all")["b"].to_pylist() == ['5"']
    assert csv("a,b\n1,2\n,\n3,4\n", keep_empty_rows=True)["a"].to_pylist() == [1, None, 3]
    latin = TEXTS["csv"].decode().encode("latin1")
    assert nock.read(latin, file_type="csv", encoding="latin1").to_pylist() == ROWS
    late = "a,b\n" + "1,2\n" * 100_000 + "x,2\n"
    with pytest.warns(nock.NoticeWarning, match="nulls="):
        assert csv(late)["a"].type == "utf8"
    with pytest.raises(nock.InvalidError):
        csv(late, sample_rows=10)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"delimeter": ";"}, TypeError),
        ({"schema": {"a": "int8"}}, TypeError),
        ({"nulls": [None]}, TypeError),
        ({"skip": -1}, ValueError),
        ({"sample_rows": 0}, ValueError),
        ({"file_type": "xlsx"}, nock.Error),
    ],
)
def test_a_wrong_option_is_refused(options, error):
    with pytest.raises(error):
        nock.read(TEXTS["csv"], **{"file_type": "csv"} | options)


def test_a_notice_is_a_warning_at_the_callers_line():
    titled = "Trips in March\n\nid,city,fare\n1,Oslo,2\n2,Lima,3\n"
    with pytest.warns(nock.NoticeWarning) as caught:
        assert csv(titled).column_names == ["id", "city", "fare"]
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        assert len(csv(titled, skip=2)) == 2
        with pytest.raises(nock.NoticeWarning):
            csv(titled)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (b"a,b\n1,2\n3\n4,5\n", "fill_rows=True"),
        (b"a,b\n1,2\nSource: us\n", "skip_footer="),
        (b'a,b\n1,"a \\"b\\""\n', 'escapes="all"'),
        (b"a,b\n1,2\n# note\n4,5\n", 'comment="#"'),
        (b'a,b\n1,"2\n', 'quote=""'),
        (b"a,b\n1,\xe9\n", "encoding="),
    ],
)
def test_advice_names_the_options_of_python(text, advice):
    with pytest.raises(nock.InvalidError) as caught:
        nock.read(text, file_type="csv")
    assert advice in str(caught.value)
    assert "--" not in str(caught.value)


def test_a_value_that_looks_like_an_option_is_quoted_as_it_is():
    with pytest.raises(nock.InvalidError, match="x --skip"):
        csv("a,b\nx --skip,1\n", schema="a: int8, b: int8")


def test_a_reader_of_text_pickles_with_its_options(tmp_path):
    for name in "a.txt", "b.txt":
        (tmp_path / name).write_text("1|?\n2|x\n")
    options = {"delimiter": "|", "header": False, "file_type": "csv"}
    options["schema"] = pa.schema({"n": pa.int8(), "s": pa.utf8()})
    for source, count in (tmp_path / "a.txt", 1), (sorted(tmp_path.iterdir()), 2):
        reader = nock.open(source, **options | {"nulls": iter(["?"])})
        for again in reader, reader, pickle.loads(pickle.dumps(reader)):
            assert again.to_pydict() == {"n": [1, 2] * count, "s": [None, "x"] * count}
            assert again.num_rows in (None, 2 * count)


def test_inputs_of_several_types_are_one_table(tmp_path):
    nock.write(ROWS, tmp_path / "a.parquet")
    (tmp_path / "b.csv").write_bytes(TEXTS["csv"])
    (tmp_path / "c.jsonl.gz").write_bytes(gzip.compress(TEXTS["jsonl"]))
    with open(tmp_path / "b.csv", "rb") as file, gzip.open(tmp_path / "c.jsonl.gz") as unzipped:
        reader = nock.open([tmp_path / "a.parquet", file, unzipped])
        assert (reader.file_type, reader.properties, reader.to_pylist()) == (None, {}, ROWS * 3)


def test_parquet_is_told_by_its_content(tmp_path, table):
    pq.write_table(table, path := tmp_path / "data", row_group_size=30)
    with open(path, "rb") as file:
        for source in (
            path,
            path.read_bytes(),
            file,
            io.BufferedReader(io.BytesIO(path.read_bytes())),
        ):
            reader = nock.open(source, ["city"], slice(28, 33))
            assert (reader.file_type, len(reader)) == ("parquet", 5)
            assert reader.to_pydict() == table.select(["city"])[28:33].to_pydict()
    reader = pickle.loads(pickle.dumps(nock.open(path, where="id >= 98")))
    assert reader["id"].to_pylist() == [98, 99]
    assert any("parquet-cpp" in value for value in reader.properties.values())
    assert nock.open(path).batch(-1)["id"].to_pylist() == list(range(90, 100))


@pytest.mark.parametrize(
    "encoding",
    ["latin-1", "utf-8-sig", "utf_8", "utf-16-le", "utf-16", "mac_roman", "cp1252", "euc_jp"],
)
def test_an_encoding_goes_by_its_name_in_python(encoding):
    table = nock.read("café\né\n".encode(encoding), file_type="csv", encoding=encoding)
    assert table.to_pydict() == {"café": ["é"]}
