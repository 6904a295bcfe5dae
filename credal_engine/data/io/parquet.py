"""Parquet files. Their values are read as the text that a CSV file would hold."""

import json
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.cells import strings_of
from credal_engine.data.io.blocks import BLOCK_CELLS, Block, Request, Source
from credal_engine.data.io.signatures import check_expansion
from credal_engine.data.io.times import DATE, TIME, time_texts
from credal_engine.data.table import Declared, ReadOptions, check_width, header_names
from credal_engine.data.text import listed

_PANDAS_INDEX = "__index_level_0__"
_BATCH_BYTES, _FEWEST_ROWS = 1_000_000_000, 1_024
_MOMENT = rf"{DATE}( {TIME}(\.[0-9]+)?)?"
_TIME_TYPES = {
    pa.date32(): DATE,
    pa.timestamp("us"): _MOMENT,
    pa.timestamp("us", "UTC"): rf"{_MOMENT}(Z|[+-][0-9]{{2}}:?[0-9]{{2}})",
}


@contextmanager
def open_parquet(request: Request, job: Job) -> Iterator[Source]:
    path = request.path
    try:
        with path.open("rb") as stream:
            yield _source(request, stream, job)
    except (pa.ArrowException, OSError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path.name}: is not a readable Parquet file: {cause}") from error


def _source(request: Request, stream: BinaryIO, job: Job) -> Source:
    import pyarrow.parquet as pq

    path, whole, typed = request.path, request.whole, "types" in request.repairs
    facts, stored = pq.read_metadata(stream), path.stat().st_size
    schema = facts.schema.to_arrow_schema()
    check_width(path.name, len(schema))
    # A cell's text takes at least a character and a separator.
    groups = [facts.row_group(at) for at in range(facts.num_row_groups)]
    size = sum(group.total_byte_size for group in groups)
    check_expansion(path.name, stored, max(size, 2 * facts.num_rows * len(schema)), whole)
    index, categories = _of_pandas(facts.metadata or {}) if typed else ([], [])
    fields = [field for field in schema if _has_text(field.type, typed)]
    fields.sort(key=lambda field: field.name not in index)
    if not fields:
        raise InputError(f"{path.name}: has no column of text, numbers or dates")
    names = [field.name for field in fields]
    others = [name for name in schema.names if name not in names]
    notes = [f"Left out {listed(others)}, whose cells are not single values."] if others else []
    # As dictionaries, so that a long text in many rows is measured before it is copied. Arrow
    # cannot do that for text in the delta encodings, so fewer rows of it are read at once.
    parts = (group.column(at) for group in groups for at in range(group.num_columns))
    deltas = [part for part in parts if any("BYTE_ARRAY" in each for each in part.encodings)]
    coded = set(names).difference(part.path_in_schema for part in deltas)
    file = pq.ParquetFile(stream, metadata=facts, read_dictionary=list(coded), pre_buffer=False)
    longest = max((part.total_uncompressed_size for part in deltas), default=0)
    rows = min(BLOCK_CELLS // len(names), max(_BATCH_BYTES // (longest + 1), _FEWEST_ROWS))

    def blocks() -> Iterator[Block]:
        done = expanded = 0
        for batch in file.iter_batches(rows, columns=names):
            expanded += sum(map(_text_bytes, batch.columns))
            check_expansion(path.name, stored, expanded, whole)
            pairs = zip(batch.columns, fields, strict=True)
            columns = [_texts(_meant(*pair) if typed else pair[0]) for pair in pairs]
            lines = np.arange(done, done + len(batch)) + 1
            yield Block([pa.chunked_array([column]) for column in columns], lines)
            done += len(batch)
            job.report(done / facts.num_rows)

    unnamed = {_PANDAS_INDEX, *(name for name in index if name.startswith("__index_level_"))}
    header = header_names(["index" if name in unnamed else name for name in names])
    declared = {
        name: Declared("categorical")
        for name, field in zip(header, fields, strict=True)
        if pa.types.is_dictionary(field.type) or field.name in categories
    }
    reading = ReadOptions(decimal=".", header=True)
    return Source("parquet", header, blocks, reading, notes, (), declared)


def _of_pandas(metadata: Mapping[bytes, bytes]) -> tuple[list[str], list[str]]:
    """The columns that were a frame's index, and those that were categories."""
    with suppress(ValueError, LookupError, TypeError):
        facts = json.loads(metadata[b"pandas"])
        return [each for each in facts["index_columns"] if isinstance(each, str)], [
            each["field_name"] for each in facts["columns"] if each["pandas_type"] == "categorical"
        ]
    return [], []


def _has_text(kind: pa.DataType, typed: bool) -> bool:
    if isinstance(kind, pa.BaseExtensionType):
        return typed and _has_text(kind.storage_type, typed)
    return not pa.types.is_nested(kind)


def _meant(column: pa.Array, field: pa.Field) -> pa.Array:
    """Times, periods and UUIDs as their texts, and any other values as they are."""
    # Until pandas has registered its types, they are named in the field's metadata.
    facts: Any = field.metadata or {}
    name, details = facts.get(b"ARROW:extension:name", b""), facts.get(b"ARROW:extension:metadata")
    if isinstance(column, pa.ExtensionArray):
        name, column = column.type.extension_name.encode(), column.storage
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if name == b"arrow.uuid":
        return pa.array([each and str(uuid.UUID(bytes=each)) for each in column.to_pylist()], "str")
    if name == b"pandas.period":
        frequency = json.loads(details)["freq"] if details else field.type.freq
        ordinals = column.fill_null(pd.NaT.value).to_numpy()
        column = pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=frequency).to_timestamp())
    return time_texts(column) if pa.types.is_temporal(column.type) else column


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
    """Cells as typed are strings, unless all in their column are dates. Numbers stay numbers."""
    import pyarrow.parquet as pq

    metadata = {"settings": json.dumps(dict(settings))} if settings else None
    # A column's type is known only after its last row, so the rows wait in a temporary file.
    with tempfile.TemporaryFile() as waiting, ExitStack() as stack:
        writer = None
        for frame in frames:
            columns = [_typed(cells) for _, cells in frame.items()]
            table = pa.table(columns, names=[*map(str, frame.columns)], metadata=metadata)
            if writer is None:
                schema, options = table.schema, pa.ipc.IpcWriteOptions(compression="lz4")
                writer = stack.enter_context(pa.ipc.new_stream(waiting, schema, options=options))
                own = (
                    at for at, kind in enumerate(frame.dtypes) if kind.name not in ("str", "object")
                )
                fitting = {at: [pa.null(), *_TIME_TYPES] for at in own if schema.types[at] == "str"}
            fitting = {at: _fitting(table[at], kinds) for at, kinds in fitting.items() if kinds}
            writer.write_table(table)
        if writer is None:
            return
        writer.close()
        waiting.seek(0)
        dated = {at: kinds[0] for at, kinds in fitting.items() if kinds and kinds[0] != pa.null()}
        for at, kind in dated.items():
            schema = schema.set(at, schema.field(at).with_type(kind))
        with pq.ParquetWriter(stream, schema) as final:
            for batch in pa.ipc.open_stream(waiting):
                columns = [
                    _as(c, dated[at]) if at in dated else c for at, c in enumerate(batch.columns)
                ]
                final.write_batch(pa.record_batch(columns, schema=schema))


def _as(texts: pa.Array, kind: pa.DataType) -> pa.Array:
    return pc.if_else(pc.equal(texts, ""), None, texts).cast(kind)


def _fitting(texts: pa.Array, kinds: list[pa.DataType]) -> list[pa.DataType]:
    """Those of these types that can hold all the texts. That of null holds only blanks."""
    fitting = []
    for kind in kinds:
        pattern = f"^({_TIME_TYPES.get(kind, '')})?$"
        if pc.all(pc.match_substring_regex(texts, pattern), min_count=0).as_py():
            with suppress(pa.ArrowInvalid):
                _as(texts, pa.string() if kind == pa.null() else kind)
                fitting.append(kind)
    return fitting


def _typed(cells: "pd.Series[str]") -> pa.Array:
    if cells.dtype.kind in "iuf":
        return pa.array(cells)
    if (strings := strings_of(cells)) is not None:
        return strings
    codes, values = pd.factorize(cells)
    texts = [str(value).encode(errors="replace") for value in values.tolist()]
    return pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0))
