"""Lists that a user types on one line."""

import csv
import io
import math
import re
from collections.abc import Iterable

from credal_engine.core.errors import InputError
from credal_engine.data.columns.numbers import decimal_evidence, parse_number
from credal_engine.data.text import quoted

MOST_CUTS = 99


def parse_points(text: str) -> tuple[float, ...]:
    """Semicolons, spaces or commas part the numbers; beside semicolons, a comma is decimal."""
    if ";" not in text and "." not in text and (unclear := re.search(r"[0-9]+,[0-9]+", text)):
        raise InputError(
            f"{quoted(unclear[0])} could be one number or two: put a semicolon after each cut."
        )
    pieces = [piece for piece in re.split(r"[;\s]" if ";" in text else r"[,\s]", text) if piece]
    decimal = decimal_evidence(pieces)[0] or "."
    points = set()
    for piece in pieces:
        if math.isnan(point := parse_number(piece, decimal)):
            raise InputError(f"{quoted(piece)} is not a number.")
        points.add(point)
    if not 1 <= len(points) <= MOST_CUTS:
        raise InputError(f"Type from 1 to {MOST_CUTS} cut points, such as 18; 40.5; 65.")
    return tuple(sorted(points))


def parse_markers(text: str) -> tuple[str, ...]:
    """Parted by commas, with quotes round a marker that holds one."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return tuple(dict.fromkeys(cell.strip() for cell in cells if cell.strip()))


def markers_text(markers: Iterable[str]) -> str:
    def field(marker: str) -> str:
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow([marker])
        return line.getvalue()

    return ", ".join(field(marker) for marker in markers if marker)
