"""Writing tables, a chunk at a time, in the format that a file's name asks for."""

import codecs
import gzip
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from credal_engine.core.atomic import atomic_write
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.io.blocks import ahead
from credal_engine.data.io.csv_lines import field, lines, rendered
from credal_engine.data.io.parquet import write_parquet
from credal_engine.data.io.workbook_writing import write_workbook

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".csv.gz", ".tsv.gz", ".jsonl.gz")

_MOVED_BYTES = 1 << 22
_WORKBOOK_CELLS, _JSON_CELLS, _ARROW_CELLS = 20_000, 200_000, 1_000_000


def check_suffix(path: str | Path, suffixes: Sequence[str] = SUFFIXES) -> str:
    """The format that a file name asks for."""
    for suffix in suffixes:
        if Path(path).name.lower().endswith(suffix):
            return suffix
    raise InputError(f"{path}: the name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}")


def write_table(
    path: str | Path,
    chunks: Iterable[pd.DataFrame],
    *,
    settings: Mapping[str, str] | None = None,
    frozen: int = 0,
    job: Job = UNWATCHED,
) -> None:
    """The suffix sets the format. Only a workbook and Parquet have room for `settings`.

    A workbook keeps its first `frozen` columns in view.
    """
    suffix = check_suffix(path)
    with atomic_write(path) as stream:
        if suffix == ".xlsx":
            frames = _slices(chunks, job, _WORKBOOK_CELLS)
            write_workbook(stream, Path(path).name, frames, settings or {}, frozen)
        elif suffix == ".parquet":
            write_parquet(stream, _slices(chunks, job, _ARROW_CELLS), settings or {})
        else:
            _write_text(stream, suffix, chunks, job)
        job.check()


def write_csv(stream: BinaryIO, chunks: Iterable[pd.DataFrame]) -> None:
    stream.writelines(_delimited(_slices(chunks, UNWATCHED, _ARROW_CELLS), ","))
    stream.flush()


def _slices(chunks: Iterable[pd.DataFrame], job: Job, cells: int) -> Iterator[pd.DataFrame]:
    for chunk in chunks:
        step = max(cells // max(chunk.shape[1], 1), 100)
        for start in range(0, max(len(chunk), 1), step):
            job.check()
            yield chunk.iloc[start : start + step]


def _write_text(stream: BinaryIO, suffix: str, chunks: Iterable[pd.DataFrame], job: Job) -> None:
    compress = partial(gzip.compress, compresslevel=1, mtime=0) if suffix.endswith(".gz") else bytes
    if suffix.startswith(".jsonl"):
        stream.writelines(compress(_json_lines(each)) for each in _slices(chunks, job, _JSON_CELLS))
        return
    marked = False
    for piece in _delimited(_slices(chunks, job, _ARROW_CELLS), "\t" if "tsv" in suffix else ","):
        # Without the byte-order mark, Excel shows accents wrongly.
        if not marked and not piece.isascii():
            _insert_at_start(stream, compress(codecs.BOM_UTF8))
            marked = True
        stream.write(compress(piece))


def _insert_at_start(stream: BinaryIO, start: bytes) -> None:
    stream.flush()
    end = stream.tell()
    with Path(stream.name).open("rb", buffering=0) as written:
        for place in reversed(range(0, end, _MOVED_BYTES)):
            written.seek(place)
            moved = written.read(min(_MOVED_BYTES, end - place))
            stream.seek(place + len(start))
            stream.write(moved)
    stream.seek(0)
    stream.write(start)
    stream.seek(end + len(start))


def _delimited(frames: Iterable[pd.DataFrame], separator: str) -> Iterator[bytes]:
    for count, (names, rows) in enumerate(
        ahead(lambda f: (f.columns, lines(f, separator)), frames)
    ):
        header = "" if count else separator.join(field(str(name)) for name in names) + "\n"
        yield header.encode(errors="replace") + rows


def _json_lines(frame: pd.DataFrame) -> bytes:
    as_json = json.JSONEncoder(ensure_ascii=False).encode
    keys = [as_json(str(name)).replace("%", "%%") for name in frame.columns]
    template = "{" + ", ".join(f"{key}: %s" for key in keys) + "}\n"
    rows = [template % row for row in rendered(frame, repeat(as_json), str, "null")]
    return "".join(rows).encode(errors="replace")
