"""The tables. Each public function takes a random generator and a row count, and gives columns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

LATIN = "eeeeetttaaaooiinnsshhrrddllcumwfgypbvk"
ACCENTED = LATIN + "éüñøł"
SCRIPTS = ["оеаинтсрвлкмдпуя", "的一是不了人我在有他这中大来上国", "αεοιτνηυσςρπκμλω", "😀🚕🌍✓"]


def _vocabulary(rng, count, letters=LATIN, shortest=3, longest=12):
    picks = rng.choice(list(letters), (count, longest))
    picks[np.arange(longest) >= rng.integers(shortest, longest + 1, (count, 1))] = ""
    return pa.array(picks.view(f"U{longest}").ravel())


def _skewed(rng, n, count):
    """Ranks that follow Zipf's law, as words, cities and customers do."""
    return (count ** rng.random(n)).astype(np.int32) - 1


def _words(rng, n, count, *spelling):
    return _vocabulary(rng, count, *spelling).take(_skewed(rng, n, count))


def _lists(lengths, make):
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, make(int(offsets[-1])))


def _hide(rng, column, share):
    """Marks a share of the slots null, and leaves their values where they are."""
    column = pa.array(column)
    validity = pa.py_buffer(np.packbits(rng.random(len(column)) >= share, bitorder="little"))
    return pa.Array.from_buffers(column.type, len(column), [validity, *column.buffers()[1:]])


def _blank(rng, column, share):
    """Makes a share of the slots null, with nothing under them."""
    return pa.array(column).take(
        pa.array(np.arange(len(column)), mask=rng.random(len(column)) < share)
    )


def _by_batch(column, change):
    starts = range(0, len(column), 65_536)
    return pa.chunked_array([change(pa.concat_arrays([column[i : i + 65_536]])) for i in starts])


def _as_views(column):
    return _by_batch(column, lambda part: part.cast(pa.string_view()))


def _times(rng, n):
    micros = 1_700_000_000_000_000 + np.cumsum(rng.exponential(40_000, n).astype(np.int64))
    return pa.array(micros, pa.timestamp("us"))


def _money(rng, n):
    return rng.lognormal(2.5, 0.8, n).round(2)


def numbers(rng, n):
    return {
        "id": np.arange(n) + 10**9,
        "customer": _skewed(rng, n, 5_000_000).astype(np.int64),
        "at": _times(rng, n),
        "done": _blank(rng, _times(rng, n), 0.02),
        "day": pa.array(rng.integers(19_000, 20_500, n, np.int32), pa.date32()),
        "seats": rng.poisson(1.4, n).astype(np.int8),
        "zone": _skewed(rng, n, 265).astype(np.int16),
        "seconds": rng.gamma(2, 400, n).astype(np.int32),
        "meters": _blank(rng, rng.gamma(2, 2500, n).astype(np.int32), 0.05),
        "fare": _money(rng, n),
        "tip": _blank(rng, _money(rng, n), 0.3),
        "latitude": rng.normal(40.7, 0.1, n).round(6),
        "longitude": rng.normal(-74, 0.1, n).round(6),
        "score": rng.random(n, np.float32),
    }


def mixed(rng, n):
    return numbers(rng, n) | {
        "paid": rng.random(n) < 0.9,
        "country": _words(rng, n, 200, "ABCDEFGHIKLMNPRSTUZ", 2, 2),
        "status": _words(rng, n, 6),
        "city": _words(rng, n, 2_000, LATIN * 8 + ACCENTED),
        "driver": _blank(rng, _words(rng, n, 50_000, LATIN, 6, 18), 0.1),
        "token": _words(rng, n, 200_000, "0123456789abcdef", 16, 16),
    }


def _sentences(rng, n, words, vocabulary):
    def pick(total):
        return vocabulary.take(_skewed(rng, total, len(vocabulary)))

    return pc.binary_join(_lists(1 + rng.poisson(words, n), pick), " ")


def text(rng, n):
    at = _times(rng, n)
    vocabulary = pa.concat_arrays([_vocabulary(rng, 20_000), _vocabulary(rng, 500, ACCENTED)])
    level = pa.array(["INFO", "DEBUG", "WARN", "ERROR"]).take(_skewed(rng, n, 5))
    took = pc.cast(pa.array(_skewed(rng, n, 100_000)), pa.utf8())
    parts = [at.cast(pa.utf8()), level, _sentences(rng, n, 8, vocabulary), took]
    return {"id": np.arange(n), "line": pc.binary_join_element_wise(*parts, " ")}


def views(rng, n):
    columns = text(rng, n)
    return columns | {"line": _as_views(columns["line"])}


def uneven_views(rng, n):
    """Short values lie inside their views, so this text is not in one piece already."""
    columns = text(rng, n)
    line = pc.if_else(rng.random(n) < 0.3, _words(rng, n, 5_000), columns["line"])
    return columns | {"line": _as_views(line)}


def foreign(rng, n):
    scripts = [_vocabulary(rng, 3_000, letters, 2, 8) for letters in [*SCRIPTS, LATIN]]
    vocabulary = pa.concat_arrays(scripts).take(rng.permutation(15_000))
    return {"id": np.arange(n), "body": _sentences(rng, n, 40, vocabulary)}


def nested(rng, n):
    def items(total):
        fields = {
            "sku": _words(rng, total, 30_000),
            "count": rng.poisson(2, total).astype(np.int32),
            "price": _blank(rng, _money(rng, total), 0.05),
        }
        return pa.StructArray.from_arrays(list(fields.values()), list(fields))

    return {"id": np.arange(n), "items": _lists(rng.poisson(4, n), items)}


def deep(rng, n):
    def level(total, depth):
        if depth == 0:
            return _words(rng, total, 1_000)
        inner = _lists(rng.poisson(1.1, total), lambda count: level(count, depth - 1))
        weight = _blank(rng, rng.integers(0, 100, total, np.int32), 0.1)
        return pa.StructArray.from_arrays([weight, inner], ["weight", "children"])

    return {"id": np.arange(n), "tree": level(n, 8)}


def sparse(rng, n):
    return {name: _blank(rng, column, 0.95) for name, column in mixed(rng, n).items()}


def junk(rng, n):
    return {name: _hide(rng, column, 0.2) for name, column in mixed(rng, n).items()}


def unions(rng, n):
    def members(counts):
        return [pa.array(_money(rng, counts[0])), _words(rng, counts[1], 5_000)]

    codes = (rng.random(n) < 0.3).astype(np.int8)
    places = np.where(codes, np.cumsum(codes), np.cumsum(1 - codes)).astype(np.int32) - 1
    ends = np.unique(np.append(rng.integers(1, n, n // 8), n)).astype(np.int32)
    return {
        "dense": pa.UnionArray.from_dense(
            pa.array(codes), pa.array(places), members(np.bincount(codes))
        ),
        "sparse": pa.UnionArray.from_sparse(pa.array(codes), members([n, n])),
        "runs": pa.RunEndEncodedArray.from_arrays(ends, _words(rng, len(ends), 500)),
    }


def tensors(rng, n):
    images = rng.standard_normal((n, 8, 8), np.float32)
    return {"id": np.arange(n), "image": pa.FixedShapeTensorArray.from_numpy_ndarray(images)}


def categories(rng, n):
    return {"city": _words(rng, n, 1_000).dictionary_encode()}


def large_dictionary(rng, n):
    entries = _vocabulary(rng, n // 4, "0123456789abcdef", 20, 24)
    return {"key": pa.DictionaryArray.from_arrays(rng.integers(0, n // 4, n, np.int32), entries)}


def changing(rng, n):
    return {"user": _by_batch(_words(rng, n, 200_000), pc.dictionary_encode)}


def decimals(rng, n):
    cents = np.stack([(_money(rng, n) * 1000).astype(np.int64), np.zeros(n, np.int64)], axis=1)
    return {"price": pa.Array.from_buffers(pa.decimal128(18, 2), n, [None, pa.py_buffer(cents)])}


def int32s(rng, n):
    return {"value": rng.integers(0, 10**9, n, np.int32)}


def int64s(rng, n):
    return {"value": _skewed(rng, n, 10**9).astype(np.int64)}


def times(rng, n):
    return {"value": _times(rng, n)}


def clocks(rng, n):
    return {"clock": pa.array(rng.integers(0, 86_400 * 10**6, n), pa.time64("us"))}


def floats(rng, n):
    """Half are amounts of money, and half have all 16 or 17 digits."""
    return {"value": np.where(rng.random(n) < 0.5, _money(rng, n), rng.normal(0, 100, n))}


def integer_text(rng, n):
    return {"value": pc.cast(int64s(rng, n)["value"], pa.utf8())}


def float_text(rng, n):
    return {"value": pc.cast(floats(rng, n)["value"], pa.utf8())}


def cities(rng, n):
    return {"value": _words(rng, n, 2_000)}


def trips(rng, n):
    """The statuses are the same for every seed, so that a condition can name them."""
    statuses = pa.array(["paid", "open", "cancelled", "refunded", "disputed", "lost"])
    return {
        "id": np.arange(n),
        "at": _times(rng, n),
        "fare": _money(rng, n),
        "tip": _blank(rng, _money(rng, n), 0.3),
        "status": statuses.take(_skewed(rng, n, 7)),
        "city": _words(rng, n, 2_000),
    }


def older_trips(rng, n):
    """The same columns, of types that have drifted."""
    columns = trips(rng, n)
    columns["id"] = columns["id"].astype(np.int32)
    columns["fare"] = pa.array(columns["fare"]).cast(pa.float32())
    return columns | {"city": columns["city"].cast(pa.large_utf8())}


def fifty(rng, n):
    return {f"c{i}": _money(rng, n) for i in range(50)}


def wide(rng, n):
    columns = list(mixed(rng, n).values())
    return {f"c{i}": columns[i % len(columns)] for i in range(5_000)}


def values(rng, n):
    """What the builders are fed; `source` in drivers/driver.h has the same columns."""
    return {
        "id": rng.integers(0, 10**12, n),
        "fare": _blank(rng, _money(rng, n), 0.1),
        "name": _words(rng, n, 50_000, LATIN * 8 + ACCENTED, 3, 16),
        "city": _words(rng, n, 1_000),
        "stops": _lists(rng.integers(0, 6, n), lambda total: rng.integers(0, 10**6, total)),
    }


def picks(rng, n):
    """The indices for take and the mask for filter."""
    return {"index": rng.integers(0, n, n, np.int32), "mask": rng.random(n) < 0.5}
