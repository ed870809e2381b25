"""`seqcask.pod5` beside the official package."""

import dataclasses
import gc
import pickle
import uuid
from pathlib import Path
from typing import Any

import numpy as np
import pod5 as official
import pytest
import seqcask
from conftest import FIXTURES, POD5, files
from seqcask import pod5
from seqcask.pod5.pod5_types import BaseRead

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

REFUSED_BY_POD5 = ["v1_0.0.28_trust_columns.pod5", "v3_0.0.36_unaligned.pod5"]
VALUES = [*BaseRead.__dataclass_fields__, "signal", "sample_count"]
SIGNAL = ["signal_pa", "num_samples", "calibration_digitisation", "calibration_range"]
# Of signal that is not compressed, pod5 counts the samples as its bytes.
STORAGE = ["byte_count", "signal_rows"]


def plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [value.dtype, value]
    if hasattr(value, "forced"):
        return [value.name, value.reason.value, value.forced]
    return vars(value) if dataclasses.is_dataclass(value) else value


def assert_same(ours: Any, theirs: Any, names: list[str]) -> None:
    for own, other in zip(ours, theirs, strict=True):
        for name in names:
            np.testing.assert_equal(plain(getattr(own, name)), plain(getattr(other, name)), name)


@pytest.mark.parametrize(
    "path", [path for path in files("pod5", "*.pod5") if path.name not in REFUSED_BY_POD5], ids=str
)
def test_every_value_is_that_of_pod5(path: Path) -> None:
    with pod5.Reader(path) as ours, official.Reader(path) as theirs:
        assert_same(ours.reads(), theirs.reads(), VALUES + SIGNAL + (STORAGE if ours.is_vbz_compressed else []))
        assert_same([ours], [theirs], ["path", "is_vbz_compressed"])
        ids = [str(read.read_id) for read in theirs.reads()]
        assert (ours.num_reads, ours.read_ids) == (len(ids), ids)
        assert ours.file_version_pre_migration == str(theirs.file_version_pre_migration)


def test_selections_and_batches_behave_as_in_pod5(large: Path) -> None:
    ours, theirs = pod5.Reader(large), official.Reader(large)
    ids = [theirs.read_ids[index] for index in [2400, 1200, 3, 3]]
    assert_same(ours.reads(ids), theirs.reads(ids), ["read_id"])
    assert_same(ours.reads([*ids, "x"], missing_ok=True), theirs.reads(ids), ["read_id"])
    assert [str(read.read_id) for read in ours.reads(ids, ordered=True)] == ids
    assert list(ours.reads([])) == []
    with pytest.raises(RuntimeError, match="Failed to find 1 requested reads"):
        list(ours.reads([uuid.uuid4()]))
    preload = {"samples", "sample_count"}
    for own, other in zip(*(reader.read_batches(ids[:3], preload=preload) for reader in (ours, theirs)), strict=True):
        assert_same(own.reads(), other.reads(), ["read_id"])
        assert_same([own], [other], ["num_reads", "cached_sample_count_column", "cached_samples_column"])
        assert_same([own.get_read(7)], [other.get_read(7)], ["read_id", "run_info_index", "end_reason_index"])
        assert pod5.format_read_ids(own.read_id_column) == official.format_read_ids(other.read_id_column)
        assert list(own.columns.start) == other.columns.start.to_pylist()
    assert_same([ours], [theirs], ["batch_count", "signal_batch_row_count", "file_identifier", "reads_table_version"])
    own, other = (next(iter(reader.reads(ids[1:2]))) for reader in (ours, theirs))
    np.testing.assert_equal(own.signal_for_chunk(5), other.signal_for_chunk(5))
    np.testing.assert_equal(own.calibrate_signal_array(own.signal), other.signal_pa)


def test_a_dataset_behaves_as_in_pod5(large: Path) -> None:
    paths = [large.parent, POD5]
    ours, theirs = pod5.DatasetReader(paths), official.DatasetReader(paths)
    # pod5 goes through its files in an order that changes from run to run.
    assert (len(ours), ours.paths, sorted(ours.read_ids)) == (len(theirs), theirs.paths, sorted(theirs.read_ids))
    ids = [*sorted(theirs.read_ids)[::-400], str(uuid.uuid4())]
    assert {read.read_id for read in ours.reads(ids)} == {read.read_id for read in theirs.reads(ids)}
    assert [ours.get_path(read_id) for read_id in ids] == [theirs.get_path(read_id) for read_id in ids]
    assert_same([ours.get_read(ids[0])], [theirs.get_read(ids[0])], VALUES)
    assert ours.get_read(ids[-1]) is None
    with pytest.warns(UserWarning, match="duplicate"):
        pod5.DatasetReader(FIXTURES / "pod5", pattern="gen*").get_read(ids[0])


@pytest.mark.parametrize("compression", pod5.SignalType)
def test_pod5_reads_what_the_writer_writes(tmp_path: Path, compression: pod5.SignalType) -> None:
    records = list(pod5.Reader(POD5))
    with pod5.Writer(tmp_path / "out.pod5", "a test", compression) as writer:
        writer.add_reads(record.to_read() for record in records[:50])
        writer.add_reads(records[50:110])
        for record in records[110:]:
            fields = vars(record.to_read())
            chunks = np.array_split(fields.pop("signal"), 2)
            cells = [official.vbz_compress_signal(chunk) for chunk in chunks]
            writer.add_read(
                pod5.CompressedRead(**fields, signal_chunks=cells, signal_chunk_lengths=[*map(len, chunks)])
            )
    with official.Reader(tmp_path / "out.pod5") as written, official.Reader(POD5) as source:
        assert_same(written.reads(), source.reads(), VALUES)
        assert (written.writing_software, written.is_vbz_compressed) == ("a test", bool(compression))


def test_a_repacker_copies_and_refuses_repeats(tmp_path: Path) -> None:
    reader, repacker = pod5.Reader(POD5), pod5.repack.Repacker()
    with pod5.Writer(tmp_path / "out.pod5") as writer:
        output = repacker.add_output(writer)
        repacker.add_selected_reads_to_output(output, reader, reader.read_ids[:3])
        with pytest.raises(ValueError, match="already"):
            repacker.add_all_reads_to_output(output, reader)
    assert_same(official.Reader(writer.path).reads(), list(reader)[:3], VALUES)


def test_a_writer_loses_nothing_and_leaves_nothing_partial(tmp_path: Path) -> None:
    read = next(iter(pod5.Reader(POD5))).to_read()
    with pytest.raises(ValueError, match="int16"), pod5.Writer(tmp_path / "out.pod5") as writer:
        writer.add_reads([read, dataclasses.replace(read, signal=np.array([0.5]))])
    assert list(tmp_path.iterdir()) == []
    with pytest.warns(RuntimeWarning, match="never closed"):
        pod5.Writer(tmp_path / "out.pod5").add_read(read)
        gc.collect()
    assert official.Reader(tmp_path / "out.pod5").num_reads == 1
    with pytest.raises(FileExistsError, match="overwrite=True"):
        pod5.Writer(tmp_path / "out.pod5")


def test_vbz_and_packed_ids_agree_in_both_directions() -> None:
    signal = np.array([10, 12, 9, 300, 300, -5, 32767, -32768, 0], np.int16)
    for samples in [signal, signal[::2].copy(), signal[:0]]:
        for writer, reader in [(pod5, official), (official, pod5)]:
            np.testing.assert_equal(
                reader.vbz_decompress_signal(writer.vbz_compress_signal(samples), len(samples)), samples
            )
    with pytest.raises(seqcask.FormatError):
        pod5.vbz_decompress_signal(pod5.vbz_compress_signal(signal), 10)
    ids = pod5.Reader(POD5).read_ids
    np.testing.assert_equal(pod5.pack_read_ids([*ids, "x"], invalid_ok=True), official.pack_read_ids(ids))


def test_errors_are_of_the_usual_kinds() -> None:
    with pytest.raises(FileNotFoundError, match=r"absent\.pod5"):
        pod5.Reader("absent.pod5")
    with pytest.raises(FileNotFoundError):
        pod5.DatasetReader(["absent.pod5"])
    with pytest.raises(ValueError, match="signature"):
        pod5.Reader(__file__)
    with pod5.Reader(POD5) as reader, pytest.raises(TypeError):
        reader.reads(reader.read_ids[0])
    with pytest.raises(ValueError, match="closed"):
        reader.reads()
    with pytest.raises(seqcask.FormatError, match=r"bad-reads\.pod5: .*read "):
        for read in pod5.Reader(FIXTURES / "pod5/odd/bad-reads.pod5"):
            len(read.signal)


def test_reads_are_taken_as_they_are_given(tmp_path: Path) -> None:
    records = list(pod5.Reader(POD5))[3:9]

    def reads() -> Any:
        shared = np.zeros(5, np.int16)
        for number, record in enumerate(records):
            shared[:] = number
            yield record if number % 3 == 2 else dataclasses.replace(record.to_read(), signal=shared)
        raise KeyError

    with pod5.Writer(tmp_path / "out.pod5") as writer, pytest.raises(KeyError):
        writer.add_reads(reads())
    expected = [record.signal if number % 3 == 2 else [number] * 5 for number, record in enumerate(records)]
    np.testing.assert_equal([read.signal for read in official.Reader(writer.path).reads()], expected)


def test_columns_are_those_of_pod5() -> None:
    with official.Reader(POD5) as theirs:
        own, other = pod5.Reader(POD5).get_batch(0).columns, theirs.get_batch(0).columns
        for name in set(dir(own)) - {"read_id"}:
            np.testing.assert_equal(getattr(own, name).tolist(), getattr(other, name).to_pylist(), name)
    assert not hasattr(own, "signal")
    np.testing.assert_equal(pickle.loads(pickle.dumps(own)).read_id, own.read_id)
