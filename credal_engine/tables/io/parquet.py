"""Parquet files. Their values are read as the text that a CSV file would hold."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.tables.cells import strings_of
from credal_engine.tables.io.blocks import BLOCK_CELLS, Block, Source
from credal_engine.tables.io.compression import check_expansion
from credal_engine.tables.table import Declared, ReadOptions, check_width, header_names
from credal_engine.tables.text import listed

_PANDAS_INDEX = "__index_level_0__"


@contextmanager
def open_parquet(path: Path, whole: bool, job: Job) -> Iterator[Source]:
    try:
        with path.open("rb") as stream:
            yield _source(path, stream, whole, job)
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path.name}: is not a readable Parquet file: {cause}") from error


def _source(path: Path, stream: BinaryIO, whole: bool, job: Job) -> Source:
    import pyarrow.parquet as pq

    facts, stored = pq.read_metadata(stream), path.stat().st_size
    schema = facts.schema.to_arrow_schema()
    check_width(path.name, len(schema))
    # A cell's text takes at least a character and a separator.
    groups = sum(facts.row_group(at).total_byte_size for at in range(facts.num_row_groups))
    check_expansion(path.name, stored, max(groups, 2 * facts.num_rows * len(schema)), whole)
    fields = [field for field in schema if _has_text(field.type)]
    if not fields:
        raise InputError(f"{path.name}: has no column of text, numbers or dates")
    names = [field.name for field in fields]
    others = [name for name in schema.names if name not in names]
    notes = [f"Left out {listed(others)}, whose cells are not single values."] if others else []
    # As dictionaries, so that a long text in many rows is measured before it is copied.
    file = pq.ParquetFile(stream, metadata=facts, read_dictionary=names, pre_buffer=False)

    def blocks() -> Iterator[Block]:
        done = expanded = 0
        for batch in file.iter_batches(max(BLOCK_CELLS // len(names), 1), columns=names):
            expanded += sum(map(_text_bytes, batch.columns))
            check_expansion(path.name, stored, expanded, whole)
            columns = [pa.chunked_array([_texts(column)]) for column in batch.columns]
            yield Block(columns, np.arange(done, done + len(batch)) + 1)
            done += len(batch)
            job.report(done / facts.num_rows)

    header = header_names(["index" if name == _PANDAS_INDEX else name for name in names])
    declared = {
        name: Declared("categorical")
        for name, field in zip(header, fields, strict=True)
        if pa.types.is_dictionary(field.type)
    }
    reading = ReadOptions(decimal=".", header=True)
    return Source("parquet", header, blocks(), reading, notes, (), declared)


def _has_text(kind: pa.DataType) -> bool:
    return not (pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType))


def _text_bytes(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return int(column.nbytes)
    lengths = pc.binary_length(_texts(column.dictionary))
    return int(pc.sum(lengths.take(column.indices), min_count=0).as_py())


def _texts(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowInvalid:
        # Bytes that are no text, such as a hash.
        return pa.array([(value or b"").hex() for value in column.to_pylist()], pa.string())


def write_parquet(
    stream: BinaryIO, frames: Iterable[pd.DataFrame], settings: Mapping[str, str]
) -> None:
    """Cells as typed are strings, and computed numbers keep their type."""
    import pyarrow.parquet as pq

    metadata = {"settings": json.dumps(dict(settings))} if settings else None
    with ExitStack() as stack:
        writer = None
        for frame in frames:
            columns = [_typed(cells) for _, cells in frame.items()]
            table = pa.table(columns, names=[*map(str, frame.columns)], metadata=metadata)
            writer = writer or stack.enter_context(pq.ParquetWriter(stream, table.schema))
            writer.write_table(table)


def _typed(cells: "pd.Series[str]") -> pa.Array:
    if cells.dtype.kind in "iuf":
        return pa.array(cells)
    if (strings := strings_of(cells)) is not None:
        return strings
    codes, values = pd.factorize(cells)
    texts = [str(value).encode(errors="replace") for value in values.tolist()]
    return pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0))
