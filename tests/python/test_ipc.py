"""Arrow IPC against pyarrow, in both directions."""

import gzip
import io
import random

import nanoarrow
import polars as pl
import pyarrow as pa
import pytest
from samples import checked_table, coded, runs, sample_table

import runfold as rf

WRITERS = {"arrow": pa.ipc.new_file, "arrows": pa.ipc.new_stream}

# The integration files with a feature that Runfold lacks, and the word that must name it.
REFUSED = {
    "decimal256": "decimal256",
    "interval": "interval",
    "interval_mdn": "interval",
    "list_view": "list.view",
    "map": "map",
    "map_non_canonical": "map",
    "union": "union",
}


def their_bytes(batches, format="arrows", **options):
    sink = io.BytesIO()
    options = pa.ipc.IpcWriteOptions(allow_64bit=True, **options)
    with WRITERS[format](sink, batches[0].schema, options=options) as writer:
        for batch in batches:
            writer.write(batch)
    return sink.getvalue()


def their_table(contents):
    is_file = contents.startswith(b"ARROW1")
    return (pa.ipc.open_file if is_file else pa.ipc.open_stream)(contents).read_all()


def values(table):
    """By column, with times as integers, since Python's cannot hold them all."""

    def plain(column):
        if isinstance(column.type, pa.BaseExtensionType):
            column = column.cast(column.type.storage_type)
        if pa.types.is_temporal(column.type) and not pa.types.is_interval(column.type):
            column = column.cast(f"int{column.type.bit_width}")
        if pa.types.is_struct(column.type) and len({f.name for f in column.type}) == 1:
            return [column.is_null().to_pylist(), *map(plain, column.flatten())]  # one name
        return column.to_pylist()

    return [plain(column) for column in table.columns]


def batches_of(*columns):
    return [pa.record_batch({"d": column}) for column in columns]


def test_integration_files(db, shared_data):
    paths = sorted((shared_data / "arrow-integration").glob("*/generated_*"))
    assert len(paths) >= 78
    for path in paths:
        db.register("t", path)
        big = "bigendian" in path.parent.name
        if word := "big-endian" if big else REFUSED.get(path.stem.removeprefix("generated_")):
            with pytest.raises(rf.UnsupportedError, match=word if big else rf"type \w*{word}"):
                db.query("select * from t")
            continue
        theirs = their_table(path.read_bytes())
        ours = pa.table(db.query("select * from t"))
        assert ours.column_names == theirs.column_names, path
        assert values(ours) == values(theirs), path
        for format in WRITERS:
            copy = their_table(rf.to_bytes(rf.File(path), format))
            assert values(copy) == values(theirs), path
            assert copy.schema.metadata == (theirs.schema.metadata or None), path


def test_the_reader_alone_gives_every_integration_file_exactly(shared_data):
    for path in (shared_data / "arrow-integration").glob("[!1]*/generated_*"):
        assert pa.table(rf.File(path)).equals(their_table(path.read_bytes()), True), path


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lz4"},
        {"compression": "zstd"},
        {"use_legacy_format": True},
    ],
    ids=str,
)
def test_reading_what_pyarrow_writes(format, options):
    table = sample_table().replace_schema_metadata({"key": b"\0\xff", "": ""})
    contents = their_bytes(table.to_batches(5), format, **options)
    assert checked_table(rf.File(contents)).equals(table, check_metadata=True)
    names = random.Random(1).sample(table.column_names, 20)
    assert checked_table(rf.File(gzip.compress(contents), names)).equals(table.select(names))
    assert pa.table(rf.File(contents, [])).num_rows == 12


@pytest.mark.parametrize("format", WRITERS)
def test_pyarrow_reads_every_slice_that_is_written(format):
    table = sample_table()
    spans = [(0, 12), (1, 10), (3, 0), (4, 2), (9, 3), (12, 0)]
    slices = [table.to_batches()[0].slice(*span) for span in spans]
    contents = rf.to_bytes(pa.RecordBatchReader.from_batches(table.schema, slices), format)
    copy = checked_table(their_table(contents))
    assert copy.schema == table.schema
    assert values(copy) == values(pa.Table.from_batches(slices))
    assert pa.table(rf.File(contents)).equals(copy)


def test_a_slice_writes_nothing_of_the_other_rows():
    texts = ["a secret of some length", "public, and long as well"]
    columns = [pa.array(texts), pa.array(texts, pa.string_view()), runs([1, 2], texts)]
    columns.append(pa.array([[text] for text in texts]))
    assert b"secret" not in rf.to_bytes(pa.table(columns, names=list("abcd")).slice(1))


def test_metadata_and_flags_are_written():
    field = pa.field("x", pa.uuid(), nullable=False, metadata={"unit": "m"})
    ordered = pa.field("d", pa.dictionary(pa.int8(), pa.string(), ordered=True))
    schema = pa.schema([field, ordered], metadata={"a": "b"})
    for format in WRITERS:
        copy = their_table(rf.to_bytes(schema.empty_table(), format))
        assert copy.schema.equals(schema, check_metadata=True)


def test_other_readers_open_what_is_written(tmp_path):
    table = pa.table({"x": [1, None], "s": ["a", "b"]})
    rf.write(table, tmp_path / "t.arrows")
    assert nanoarrow.ArrayStream.from_path(tmp_path / "t.arrows").read_all().to_pylist() == (
        table.to_pylist()
    )
    changing = batches_of(coded([0, 1], ["a", "b"]), coded([0, 1], ["c", "a"]))
    rf.write(pa.Table.from_batches(changing), tmp_path / "t.arrow")
    assert pl.read_ipc(tmp_path / "t.arrow")["d"].to_list() == list("abca")


def test_lengths_have_64_bits():
    table = pa.table(
        {
            "x": runs([5, 10**12], [1, 2], pa.int64()),
        }
    )
    for contents in (their_bytes(table.to_batches()), rf.to_bytes(table, "arrow")):
        assert len(contents) < 2000
        assert pa.table(rf.File(contents))["x"].chunk(0).run_ends.to_pylist() == [5, 10**12]
    assert their_table(rf.to_bytes(table.slice(7))).num_rows == 10**12 - 7


@pytest.mark.parametrize("under_runs", [False, True])
@pytest.mark.parametrize("type", [pa.string(), pa.string_view(), pa.large_binary()], ids=str)
def test_deltas_and_replacements_are_read(db, under_runs, type):
    columns = [coded([0, None], pa.array(["a"], type)), coded([1, 0], pa.array(["a", "b"], type))]
    columns += [coded([2, 1], pa.array(list(words), type)) for words in ("abc", "xyz", "xyzw")]
    batches = batches_of(*(runs([2, 3], c) if under_runs else c for c in columns))
    for format, count in (("arrows", 5), ("arrow", 3)):
        contents = their_bytes(batches[:count], format, emit_dictionary_deltas=True)
        db.register("t", rf.File(contents))
        assert values(pa.table(db.query("select * from t"))) == values(their_table(contents))


def messages(contents):
    return [
        message.serialize().to_pybytes() for message in pa.ipc.MessageReader.open_stream(contents)
    ]


def test_deltas_on_encoded_values_are_refused_by_name():
    columns = [coded([0], runs(range(1, n + 1), list("ab"[:n]))) for n in (1, 2)]
    with pytest.raises(rf.UnsupportedError, match="deltas"):
        rf.validate(rf.File(their_bytes(batches_of(*columns), emit_dictionary_deltas=True)))


def test_only_null_codes_may_come_before_their_dictionary():
    batches = batches_of(coded([None], ["a"]), coded([0], ["a"]))
    schema, dictionary, nulls, used = messages(their_bytes(batches))
    assert values(checked_table(rf.File(schema + nulls + dictionary + used))) == [[None, "a"]]
    with pytest.raises(rf.InvalidError, match="dictionary 0 is used but not defined"):
        rf.validate(rf.File(schema + used))


@pytest.mark.parametrize("format", WRITERS)
def test_dictionaries_that_change_are_written(format):
    generator = random.Random(2)
    for pool in (["a", "", None, "b", "c"], [0.0, -0.0, 1.5], [[1], [], [1, None]]):
        columns = [coded([None], pa.array(pool)[:0])]
        for _ in range(30):
            if generator.random() < 0.5 or len(columns) == 1:
                dictionary = pa.array(generator.choices(pool, k=3), pa.array(pool).type)
            columns.append(coded(generator.choices([0, 1, 2, None], k=4), dictionary))
        table = pa.table(
            {
                "d": pa.chunked_array(columns),
                "r": pa.chunked_array([runs(range(1, len(c) + 1), c) for c in columns]),
            }
        )
        copy = checked_table(their_table(rf.to_bytes(table, format)))
        assert repr(values(copy)) == repr(values(table))


def test_what_a_file_cannot_hold_is_refused_and_a_stream_takes_it():
    narrow = [coded(range(100), range(first, first + 100)) for first in (0, 100)]
    ordered = [coded([0, 1], list(words), ordered=True) for words in ("ab", "ba")]
    for columns, words in ((narrow, "8-bit codes"), (ordered, "changes order")):
        table = pa.Table.from_batches(batches_of(*columns))
        with pytest.raises(rf.Error, match=words):
            rf.to_bytes(table, "arrow")
        assert their_table(rf.to_bytes(table, "arrows")).equals(table)


def test_an_unsupported_column_fails_only_its_own_queries(db):
    union = pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])
    table = pa.table({"u": union, "x": [7]})
    for version in (pa.ipc.MetadataVersion.V4, pa.ipc.MetadataVersion.V5):
        db.register("t", rf.File(their_bytes(table.to_batches(), metadata_version=version)))
        assert db.query("select x from t").scalar() == 7
        with pytest.raises(rf.UnsupportedError, match="union"):
            db.query("select u from t")
    with pytest.raises(rf.UnsupportedError, match="union"):
        rf.to_bytes(table)


def test_decompressed_size_is_limited_for_the_wanted_columns():
    table = pa.table({"big": [0] * 100_000, "small": [True] * 100_000})
    for codec in ("lz4", "zstd"):
        contents = their_bytes(table.to_batches(), compression=codec)
        assert rf.count(rf.File(contents, ["small"], decompressed_limit=20_000)) == 100_000
        with pytest.raises(rf.LimitError, match="big"):
            rf.count(rf.File(contents, decompressed_limit=20_000))
    with pytest.raises(rf.LimitError, match="20000"):
        rf.File(gzip.compress(their_bytes(table.to_batches())), decompressed_limit=20_000)
