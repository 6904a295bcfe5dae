"""The one spelling of dates, times and durations, whichever format held them."""

from datetime import timedelta

import pyarrow as pa
import pyarrow.compute as pc

DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
TIME = r"[0-9]{2}:[0-5][0-9]:[0-5][0-9]"


def clock_text(length: timedelta) -> str:
    """Such as 26:05:00. The hours do not wrap."""
    minutes, rest = divmod(abs(length), timedelta(minutes=1))
    sign, fraction = "-" * (length.days < 0), f".{rest.microseconds:06}" * bool(rest.microseconds)
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{rest.seconds:02}{fraction}"


def time_texts(column: pa.Array) -> pa.Array:
    """Of any of Arrow's temporal types. Midnight without a zone is the date alone."""
    if pa.types.is_duration(column.type):
        lengths = column.cast(pa.duration("us"), safe=False).to_pylist()
        return pa.array([None if x is None else clock_text(x) for x in lengths], pa.string())
    try:
        texts = column.cast(pa.string())
    except pa.ArrowInvalid:
        # A zone that Arrow cannot find, such as Z. The moments are stored in UTC.
        texts = column.cast(pa.timestamp(column.type.unit, "UTC")).cast(pa.string())
    texts = pc.replace_substring_regex(texts, r"\.0+($|[Z+-])", r"\1")
    return pc.replace_substring_regex(texts, " 00:00:00$", "")
