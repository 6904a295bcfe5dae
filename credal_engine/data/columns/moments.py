"""The cells of a column of dates as seconds since 1970, and such seconds as text."""

import math
import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Bools, Floats
from credal_engine.core.errors import InputError
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.dates import DAY, date_readings, month_of, plain_date
from credal_engine.data.columns.numbers import is_number, parse_number
from credal_engine.data.rows import Calendar
from credal_engine.data.text import name_words, quoted

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTH_STARTS = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])
_SPREADSHEET_1970, _SPREADSHEET_DAYS = 25_569, (18_264, 51_136)
"""A spreadsheet's numbers for the first day of 1970, and for those of 1950 and 2040."""
_DATE_NAME = re.compile(r"(?<!\bto )\b(date|datum|fecha|dob)\b")
_MOST_WORDS, _FILLERS = 7, {"st", "nd", "rd", "th", "de", "of", "kw"}


class Moments(NamedTuple):
    """`orders` has those orders of day and month that fit the cells best, the one taken first."""

    seconds: Floats
    strays: Bools
    orders: tuple[str, ...]


_read: WeakKeyDictionary[Contents, dict[str, Moments]] = WeakKeyDictionary()


def holds_dates(contents: Contents, as_numbers: bool) -> bool:
    """Numbers are dates only under such a name, and as a spreadsheet's days or as yyyymmdd."""
    if as_numbers:
        if not _DATE_NAME.search(name_words(contents.name)) or not contents.span.size_up_to(1):
            return False
        low, high = contents.span.ends
        as_days = _SPREADSHEET_DAYS[0] <= low <= high <= _SPREADSHEET_DAYS[1]
        return (as_days or 19e6 < low <= high < 21e6) and not contents.signs("currency")
    texts = contents.spread
    short = [text for text in texts if len(text.split()) <= _MOST_WORDS and _is_bare(text)]
    readings = date_readings(np.array(short, object)).values() if short else ()
    return any(np.isfinite(each).sum() >= 0.8 * len(texts) for each in readings)


def _is_bare(text: str) -> bool:
    """A code such as INV-2024-07, or a sentence, may hold a date without being one."""
    if not any(map(str.isdigit, text)) or is_number(text):
        return False
    words = set(re.findall(r"[^\W\d_]{2,}", plain_date(text))) - _FILLERS
    # A weekday, am or pm, and a zone come with a time or a comma.
    allowed = 2 if ":" in text or "," in text else 0
    return sum(not month_of(word) for word in words) <= allowed


def moments_of(contents: Contents, order: str = "") -> Moments:
    """Read a column. Day and month come in the given `order`, unless another fits more cells."""
    known = _read.setdefault(contents, {})
    if order not in known:
        filled = ~contents.marked & (contents.counts > 0)
        seconds = np.full(len(filled), np.nan)
        seconds[filled], orders = _seconds(
            contents.texts[filled], order, contents.table.reading.decimal
        )
        strays = filled & np.isnan(seconds)
        known[order] = known[orders[0] or order] = Moments(
            seconds[contents.codes], strays[contents.codes], orders
        )
    return known[order]


def certain_order(contents: Contents) -> str:
    """Give the order of day and month, if the column holds dates that show which it is."""
    if not (contents.typed and holds_dates(contents, as_numbers=False)):
        return ""
    orders = _seconds(np.array(contents.spread, object), "", None)[1]
    return orders[0] if len(orders) == 1 else ""


def _seconds(texts: Array, order: str, decimal: str | None) -> tuple[Floats, tuple[str, ...]]:
    """Read the texts, and give the best orders of day and month: "" if that does not matter."""
    readings = date_readings(texts)
    faults = {name: int(np.isnan(each).sum()) for name, each in readings.items()}
    slashes = any("/" in text for text in texts[:100])
    likeliest = dict.fromkeys((order, "mdy" if slashes and decimal != "," else "dmy", *readings))
    best, *others = (name for name in likeliest if faults.get(name) == min(faults.values()))
    seconds, swapped = readings[best], "dmy" if best == "mdy" else "mdy"
    if np.array_equal(seconds, readings.get(swapped, seconds), equal_nan=True):
        orders: tuple[str, ...] = ("",)
    # Nobody writes 01.02.24 month first.
    elif swapped not in others or re.match(r"\d+\.", texts[len(texts) // 2]):
        orders = (best,)
    elif not order and pd.to_datetime(readings[swapped], unit="s").day.max() == 1:
        seconds, orders = readings[swapped], (swapped,)
    else:
        orders = best, swapped
    for place in np.flatnonzero(np.isnan(seconds)):
        seconds[place] = _undated(texts[place], decimal or ".")
    return seconds, orders


def _undated(text: str, decimal: str) -> float:
    """Read a time of day, a year, a spreadsheet's day, or seconds or milliseconds since 1970."""
    if ":" in text and (time := re.fullmatch(r"[\d:. apm]+", text.lower())):
        return float(date_readings(np.array([f"1 jan 1970 {time[0]}"], object))["dmy"][0])
    number = parse_number(text, decimal)
    if 1000 <= number < 3000 and text.isdigit():
        return float(np.datetime64(text, "s").astype(float))
    if 3000 <= number < 1e5:
        return round((number - _SPREADSHEET_1970) * DAY)
    return number if 1e8 <= number < 1e11 else number / 1000 if 1e11 <= number < 1e14 else np.nan


def typed_moment(text: str) -> float:
    """Read a date that a user types, and refuse one that could be either of two."""
    (seconds,), orders = _seconds(np.array([text], object), "typed", ".")
    if np.isnan(seconds) or len(orders) > 1:
        fault = "is not a date" if np.isnan(seconds) else "may have its day or its month first"
        raise InputError(f"{quoted(text)} {fault}; type it like 2024-12-31")
    return float(seconds)


def typed_span(text: str) -> tuple[float, float]:
    """Give the first and the last second of a typed day. With a time, they are the same."""
    first = typed_moment(text)
    return first, first if ":" in text else first + DAY - 1


def moment_text(seconds: float) -> str:
    """Write it like 2024-12-31 14:30, without a midnight. A time of day has no date."""
    text = str(np.datetime64(round(seconds), "s")).replace("T", " ").removesuffix(":00")
    return text.removesuffix(" 00:00").removeprefix("1970-01-01 ")


def calendar_text(number: float, calendar: Calendar) -> str:
    """Write a feature of a date like 2024-12-31, 14:30 or 5 Mar."""
    if calendar == "month":
        month = int(np.searchsorted(MONTH_STARTS, number % 366, "right")) - 1
        return f"{math.floor(number % 366 - MONTH_STARTS[month]) + 1} {_MONTHS[month]}"
    if calendar == "hour":
        return "{:02}:{:02}".format(*divmod(math.floor(number * 60 + 1e-6), 60))
    return moment_text(number * DAY)


def calendar_marks(ends: Floats, calendar: Calendar, most: int) -> list[tuple[float, str]]:
    """Choose up to about `most` round times between two ends, with their names."""
    if calendar == "hour":
        marks = {hour: (float(hour), f"{hour}:00") for hour in range(25)}
    elif calendar == "month":
        marks = dict(enumerate(zip(MONTH_STARTS.tolist(), _MONTHS, strict=True)))
    else:
        moments = (ends * DAY).astype("datetime64[s]")
        for unit in "YMDhms":
            first, last = moments.astype(f"datetime64[{unit}]")
            if len(starts := np.arange(first, last + 1)) > 3:
                break
        days = starts.astype("datetime64[s]").astype(float) / DAY
        names = map(str, starts) if unit in "YM" else map(moment_text, days * DAY)
        marks = dict(zip(starts.astype(int), zip(days, names, strict=True), strict=True))
    inside = {count: mark for count, mark in marks.items() if ends[0] <= mark[0] <= ends[1]}
    least = math.ceil(len(inside) / most)
    step = next((each for each in (1, 2, 3, 4, 6, 12) if each >= least), least)
    return [mark for count, mark in inside.items() if count % step == 0]
