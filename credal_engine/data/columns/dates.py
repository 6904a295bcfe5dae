"""A column of dates, times or numbers as values that sort in time."""

import datetime
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Floats
from credal_engine.core.errors import InputError
from credal_engine.data.columns.amounts import LONG_CLOCK, SHORT_CLOCK, clock_step, time_of
from credal_engine.data.columns.contents import Contents
from credal_engine.data.text import quoted

# Without accents, in English, German, French, Spanish, Portuguese, Italian, Dutch and Swedish.
_MONTHS = (
    "january januar janner janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei maj",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus augusti",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_MONTH_NAMES = [(name, month) for month, names in enumerate(_MONTHS, 1) for name in names.split()]
_TIME = re.compile(
    r"(?<![0-9:])(\d\d?)[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\b\.?)?"
    r" ?(?:z|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?(?![0-9]))?"
)
_PERIOD = re.compile(r"(?:(\d{4})[-/ ]?)?(q|t|k?w)-? ?(\d\d?)(?:[-/ ]+(\d{4}))?")
_MONTH_AND_YEAR = re.compile(r"(0[1-9]|1[0-2])\.(19|20)\d\d")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_FIRST_SHORT_YEAR, DAY = 1969, 86_400
_EPOCH = datetime.date(1970, 1, 1)


def sortable_values(contents: Contents, unread: float = 0) -> Floats:
    """A number for each row that grows with time, or NaN where the cell is missing.

    Refuses a cell that is no date, and dates whose order depends on how they are read. The message
    is the cause alone. Up to the share `unread` of the values may be no dates, and get NaN.
    """
    some = contents.spread
    numbers = 2 * contents.numbers_in_spread > len(some)
    if not some:
        raise InputError("it is empty")
    if (
        not contents.typed
        or contents.timed
        or (numbers and not all(map(_MONTH_AND_YEAR.fullmatch, some)))
    ):
        if contents.stray_counts.total() > unread * contents.filled:
            text, place = contents.first_stray()
            raise InputError(f"{quoted(text)} on {place} is not a number")
        return contents.row_numbers()
    filled = np.flatnonzero(~contents.marked & (contents.counts > 0))
    seconds = np.full(len(contents.texts), np.nan)
    seconds[filled] = _seconds(contents, contents.texts[filled], unread)
    return seconds.take(contents.codes)


def _seconds(contents: Contents, texts: Array, unread: float) -> Floats:
    if all(map(time_of, texts)):
        steps = {SHORT_CLOCK: clock_step(texts), LONG_CLOCK: 1}
        return np.array([time[0] * steps[time[1]] for time in map(time_of, texts) if time])
    readings = date_readings(texts)
    faults = {order: np.isnan(each).mean() for order, each in readings.items()}
    whole = {k: each for k, each in readings.items() if faults[k] <= min(*faults.values(), unread)}
    if not whole:
        best = min(readings.values(), key=lambda each: int(np.isnan(each).sum()))
        fault = int(np.argmax(np.isnan(best)))
        row = int(np.argmax((contents.texts == texts[fault])[contents.codes]))
        mixed = any(not np.isnan(each[fault]) for each in readings.values())
        cause = (
            "has its day and month the other way round" if mixed else "is not a date with a year"
        )
        raise InputError(f"{quoted(texts[fault])} on {contents.table.place(row)} {cause}")
    # Nobody writes 01.02.24 month first, and a short year comes first only if it must.
    for unlikely in (
        "ymd",
        *["mdy"] * all(re.match(r"\d\d?\.\d", text) is not None for text in texts),
    ):
        if len(whole) > 1:
            whole.pop(unlikely, None)
    for (order, values), (other, others) in pairwise(whole.items()):
        ranks = [np.unique(each, return_inverse=True)[1] for each in (values, others)]
        if not np.array_equal(ranks[0], ranks[1]):
            raise InputError(
                f"{quoted(texts[np.argmax(values != others)])} may be {_ORDERS[order]} "
                f"or {_ORDERS[other]}, and no date tells which; write them like 2024-12-31"
            )
    return next(iter(whole.values()))


def date_readings(texts: Array) -> dict[str, Floats]:
    """Give the seconds since 1970, or NaN, for each order that day, month and year may have."""
    if all(map(_ISO.match, texts)):
        with suppress(ValueError):
            moments = pd.to_datetime(texts, format="ISO8601", utc=True)
            return {"ymd": np.asarray((moments - pd.Timestamp(0, tz="UTC")).total_seconds())}
    parts = [_split(text) for text in texts]
    return {
        order: np.array([_day(date, order) * DAY + time for date, time in parts])
        for order in _ORDERS
    }


def plain_date(text: str) -> str:
    if (text := unicodedata.normalize("NFKD", text.lower())).isascii():
        return text
    return "".join(letter for letter in text if not unicodedata.combining(letter))


def _split(text: str) -> tuple[str, float]:
    """The date in plain lower case, and the seconds from its midnight in universal time."""
    if not (time := _TIME.search(text := plain_date(text))):
        return text, 0.0
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = time.groups()
    hour = int(hours) % 12 + 12 * (half == "p") if half else int(hours)
    zone = (60 * int(zone_hours or 0) + int(zone_minutes or 0)) * (-1 if sign == "-" else 1)
    elapsed = 60 * (60 * hour + int(minutes) - zone) + float((seconds or "0").replace(",", "."))
    return f"{text[: time.start()]} {text[time.end() :]}", elapsed


@lru_cache(maxsize=100_000)
def _day(date: str, order: str) -> float:
    """Days since 1970, or NaN if it is no date in this order."""
    try:
        return float((_date(date.strip(), order) - _EPOCH).days)
    except (ValueError, OverflowError):
        return np.nan


def _date(text: str, order: str) -> datetime.date:
    if period := _PERIOD.fullmatch(text):
        year, number = int(period[1] or period[4] or ""), int(period[3])
        if period[2].endswith("w"):
            return datetime.date.fromisocalendar(year, number, 1)
        return datetime.date(year, 3 * number - 2, 1)
    fields = re.findall(r"[0-9]{1,9}", text)
    if len(fields) == 1 and len(fields[0]) == 8:
        fields = [fields[0][:4], fields[0][4:6], fields[0][6:]]
    # The last, since a weekday such as the Spanish "mar" comes before the month.
    months = [month for word in re.findall("[a-z]{3,}", text) if (month := month_of(word))][-1:]
    if (
        months
        and len(fields) == 1
        and len(fields[0]) == 2
        and not re.search(r"[a-z](-| ?['’])\d", text)
    ):
        raise ValueError(text)
    if fields and len(fields[0]) == 4:
        order = "ymd"
    if len(fields) + len(months) == 2:
        if not months and max(map(len, fields)) != 4:
            raise ValueError(text)
        order = order.replace("d", "")
    values = dict(zip(order.replace("m", "") if months else order, fields, strict=True))
    year = int(values["y"])
    if len(values["y"]) == 2:
        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    elif len(values["y"]) != 4:
        raise ValueError(text)
    return datetime.date(year, months[0] if months else int(values["m"]), int(values.get("d", 1)))


def month_of(word: str) -> int | None:
    months = {month for name, month in _MONTH_NAMES if name.startswith(word)}
    return months.pop() if len(months) == 1 else None
