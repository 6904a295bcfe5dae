"""SPSS, Stata and SAS files."""

import codecs
import re
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job, watched
from credal_engine.data.cells import Strings
from credal_engine.data.columns.numbers import number_text
from credal_engine.data.io.blocks import Block, Request, Source
from credal_engine.data.io.signatures import check_expansion
from credal_engine.data.io.times import time_texts
from credal_engine.data.table import Declared, ReadOptions, check_width, header_names
from credal_engine.data.text import listed

_READERS = {"spss": ("SPSS", "sav"), "stata": ("Stata", "dta"), "sas": ("SAS", "sas7bdat")}
_BYTES_PER_CELL, _DAY, _LONGEST = 8, 86_400, 3e11
# For each family of formats: the day that is 0, or None for a duration; and a unit's seconds.
_TIME_FORMATS: dict[str, dict[str, tuple[str | None, float]]] = {
    "spss": {
        "[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS": ("1582-10-14", 1),
        "[DM]?TIME": (None, 1),
    },
    "sas": {
        "DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|NLDATM[A-Z]*|(IS|E|B)8601(D[TNXZ]|LX)": ("1960", 1),
        "TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|NLTIME|(IS|E|B)8601(T[MXZ]|LZ)": (None, 1),
        "DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|YEAR|QTRR?|MONTH|MONNAME"
        "|DAY|DOWNAME|WEEK(DAY|DAT[EX]|[UVW])|WORDDAT[EX]|JULIAN|NLDATE[A-Z]*|(IS|E|B)8601DA": (
            "1960",
            _DAY,
        ),
    },
    "stata": {
        "%-?t[cC][Hh][HhMmSsAaPp:._]*": (None, 0.001),
        "%-?t[cC].*": ("1960", 0.001),
        "%-?t?d.*": ("1960", _DAY),
    },
}
_STATA_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}


def open_statistics(request: Request, program: str, job: Job) -> Source:
    values, facts = watched(partial(_load, request, *_READERS[program]), job)
    header, typed = header_names(list(values)), "types" in request.repairs
    columns: list[Strings] = []
    declared, value_labels, partly = {}, {}, []
    for name, variable in zip(header, list(values), strict=True):
        job.report(len(columns) / len(header))
        cells = values.pop(variable)
        labels = _distinct_labels(facts.variable_value_labels.get(variable, {}))
        nominal = typed and facts.variable_measure.get(variable) == "nominal"
        used = Counter(cell for cell in cells if cell not in (None, "")) if labels else Counter()
        odd = [count for value, count in used.items() if value not in labels]
        # Labels on the ends of a scale, or on one code among ages, leave it a column of numbers.
        few_odd = typed and 2 * len(odd) < len(used) and 5 * sum(odd) <= used.total()
        if labels:
            value_labels[name] = {_code_text(value): label for value, label in labels.items()}
        if labels and (few_odd or not odd):
            cells = [labels.get(cell) or _code_text(cell) for cell in cells]
            declared[name] = Declared("categorical", tuple(labels.values()))
        elif len(odd) < len(used):
            partly.append(name)
        column = pa.array(cells, from_pandas=True)
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            if typed:
                column = _as_times(column, program, facts.original_variable_types[variable] or "")
            if facts.readstat_variable_types[variable] == "float" and column.type == pa.float64():
                column = column.cast(pa.float32())
            if nominal and column.type != pa.string() and _may_be_codes(cells):
                declared[name] = Declared("categorical")
        columns.append(pa.chunked_array([column.cast(pa.string()).fill_null("")]))
    notes = [f"Only some values of {listed(partly)} have labels, so the values are read."]
    blocks = [Block(columns, np.arange(len(columns[0])) + 1)] if columns and len(columns[0]) else []
    reading = ReadOptions(request.options.encoding, decimal=".", header=True)
    notes = notes if partly else []
    return Source("statistics", header, blocks.__iter__, reading, notes, (), declared, value_labels)


def _load(request: Request, program: str, suffix: str) -> tuple[dict[str, list[Any]], Any]:
    import pyreadstat

    path, encoding = request.path, request.options.encoding
    try:
        read = partial(
            getattr(pyreadstat, f"read_{suffix}"),
            output_format="dict",
            # As iconv spells it.
            encoding=encoding and codecs.lookup(encoding).name.replace("_", "-"),
            disable_datetime_conversion="types" in request.repairs,
        )
        with path.open("rb") as stream:
            facts = read(stream, metadataonly=True)[1]
            check_width(path.name, facts.number_columns)
            size = _BYTES_PER_CELL * (facts.number_rows or 0) * facts.number_columns
            check_expansion(path.name, path.stat().st_size, size, whole=True)
            stream.seek(0)
            values, facts = read(stream)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        UnicodeError,
        OverflowError,
        LookupError,
    ) as error:
        advice = "; try another encoding" if re.search("encod|codec|conver", str(error)) else ""
        cause = f"is not a readable {program} file: {error}{advice}"
        raise InputError(f"{path.name}: {cause}") from error
    return values, facts


def _as_times(column: pa.Array, program: str, shown: str) -> pa.Array:
    """The texts of numbers that are `shown` as times. A month or a quarter is its first day."""
    numbers = column.to_numpy(zero_copy_only=False).astype(float)
    gaps, numbers = np.isnan(numbers), np.nan_to_num(numbers)
    if program == "stata" and (period := re.match("%-?t([wmqh])", shown)):
        in_year = _STATA_PERIODS[period[1]]
        gaps |= np.abs(numbers) > 8_000 * in_year
        years, part = np.divmod(np.where(gaps, 0, numbers).astype(np.int64), in_year)
        step = part * (
            np.timedelta64(7, "D") if in_year == 52 else np.timedelta64(12 // in_year, "M")
        )
        days = (np.datetime64("1960") + years + step).astype("M8[D]")
        return time_texts(pa.array(days, mask=gaps))
    for names, (origin, seconds) in _TIME_FORMATS[program].items():
        if re.fullmatch(rf"({names})[0-9.]*", shown):
            units = np.floor(numbers) if seconds == _DAY else numbers
            gaps |= np.abs(units) > _LONGEST / seconds
            lengths = np.rint(np.where(gaps, 0, units) * seconds * 1e3).astype("m8[ms]")
            # Stata and SAS can also show just the clock of a date and time.
            dated = program != "spss" and np.abs(units).max(initial=0) * seconds > 1_000 * _DAY
            origin = origin or ("1960" if dated else None)
            times = np.datetime64(origin) + lengths if origin else lengths
            return time_texts(pa.array(times, mask=gaps))
    return column


def _may_be_codes(cells: list[Any]) -> bool:
    """Some programs call every variable nominal."""
    values = set(cells) - {None}
    return 2 * len(values) <= len(cells) and not any(value % 1 for value in values)


def _code_text(value: str | float | None) -> str:
    return value or "" if value is None or isinstance(value, str) else number_text(value)


def _distinct_labels(labels: Mapping[Any, str]) -> dict[Any, str]:
    """Two values with one label stay apart."""
    uses = Counter(labels.values())
    return {
        value: label if uses[label] == 1 and label.strip() else f"{label} ({_code_text(value)})"
        for value, label in labels.items()
    }
