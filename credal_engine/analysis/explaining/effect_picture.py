"""An effect laid out as plain shapes and words, for the window and the report to paint alike."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.data.columns.moments import calendar_marks, calendar_text
from credal_engine.data.rows import Calendar
from credal_engine.data.text import quoted
from credal_engine.models.effect import Effect
from credal_engine.models.options.scale import cut_level, ratio_text, round_ticks

_LINE, _ROW, _MARGIN = 16, 22, 8
_STEADY_ALPHA = 0.1
"""The scale has room for the band at this α, so that it stays still while the slider moves."""
_LEAST_REACH = 0.45
_FACTORS = (1.2, 1.5, 2, 3, 5, 10, 20, 50, *(10.0**power for power in range(2, 99)))


class Shape(NamedTuple):
    """A shape is filled, or else is a line of some `width`. Its `ink` names a colour."""

    points: Sequence[Sequence[float]]
    ink: str
    opacity: float = 1
    width: float = 0
    tip: str = ""


class Caption(NamedTuple):
    """An `anchor` of 0.5 centres it at x, and 1 ends it there. A `turned` one reads upwards."""

    text: str
    x: float
    y: float
    anchor: float = 0.5
    turned: bool = False


def how_to_read(effect: Effect, place: int, alpha: float) -> str:
    others = " against an average other class" * (len(effect.classes) > 2)
    odds = f"the odds of {quoted(effect.classes[place])}{others}"
    level = f"approximate range at α = {alpha:.3g} (confidence {cut_level(alpha)})"
    if len(effect.axes) == 2:
        return (
            f"What the pair does to {odds}, on top of each column's own effect. Blue raises them, "
            f"and orange lowers them. A cell is small if ×1 lies in its {level}."
        )
    if isinstance(effect.axes[0], tuple):
        return f"How each value of {effect.name} multiplies {odds}. A line is the {level}."
    return f"How {effect.name} multiplies {odds}. The band is the {level}. The rows are in grey."


class EffectPicture:
    """A picture shows an effect on the class at one `place`. Bars set their own `height`."""

    def __init__(
        self,
        effect: Effect,
        place: int,
        alpha: float,
        size: tuple[float, float],
        width_of: Callable[[str], float],
    ) -> None:
        self.shapes: list[Shape] = []
        self.captions: list[Caption] = []
        (self.width, self.height), self._width_of, self._effect = size, width_of, effect

        def figures(alpha: float) -> Floats:
            """Give the estimate and its ends at each point, and last at any gap."""
            parts = [effect.log_odds(alpha, gap) for gap in (False, True)[: 1 + bool(effect.gap)]]
            return np.hstack([part[..., place].reshape(3, -1) for part in parts])

        self._figures, widest = figures(alpha), figures(min(alpha, _STEADY_ALPHA))
        self._span = min(widest.min(), -_LEAST_REACH), max(widest.max(), _LEAST_REACH)
        if len(effect.axes) == 2:
            self._heat_map()
        elif isinstance(axis := effect.axes[0], tuple):
            self._bars([*axis, *["blank"] * bool(effect.gap)])
        else:
            self._curve(axis)

    def _curve(self, axis: Floats) -> None:
        top, bottom = _MARGIN, self.height - 3 * _LINE - _MARGIN
        ticks = self._ticks((bottom - top) / (1.5 * _LINE))
        left = max(self._width_of(text) for _, text in ticks) + _MARGIN
        end, floor = self.width - _MARGIN, self.height - _LINE - 2
        right = end - (self._width_of("blank") + 2 * _MARGIN) * bool(self._effect.gap)
        for at, text in ticks:
            up = float(np.interp(at, self._span, (bottom, top)))
            self._line([(left, up), (end, up)], "border" if at else "faint")
            self.captions.append(Caption(text, left - 4, up, 1))
        shares, ends = self._effect.shares, (axis[0], axis[-1])
        steps = pairwise(np.linspace(left, right, len(shares) + 1))
        for (start, stop), share in zip(steps, shares / (shares.max() or 1), strict=True):
            self._box(start, floor - 2 * _LINE * share, stop - 1, floor, "faint", 0.6)
        x, y = (
            np.interp(axis, ends, (left, right)),
            np.interp(self._figures, self._span, (bottom, top)),
        )
        middle, low, high = (np.column_stack([x, each[: len(x)]]).tolist() for each in y)
        self.shapes.append(Shape(low + high[::-1], "accent", 0.22))
        self._line(middle, "accent", 2)
        edges = pairwise([left, *(x[1:] + x[:-1]) / 2, right])
        names = _names(axis, self._effect.calendars[0])
        for point, ((start, stop), name) in enumerate(zip(edges, names, strict=True)):
            self._box(start, top, stop, floor, "faint", 0, self._tip(name, point))
        for at, text in self._marks(axis, right - left):
            half = self._width_of(text) / 2
            across = float(np.interp(at, ends, (left, right)).clip(half, right + _MARGIN - half))
            self.captions.append(Caption(text, across, floor + _LINE / 2 + 1))
        if self._effect.gap:
            at = (right + end + _MARGIN) / 2
            self._box(at - 6, y[2, -1], at + 6, y[1, -1], "accent", 0.22)
            self._line([(at - 6, y[0, -1]), (at + 6, y[0, -1])], "accent", 2)
            self._box(right, top, end, floor, "faint", 0, self._tip("blank", -1))
            self.captions.append(Caption("blank", at, floor + _LINE / 2 + 1))

    def _bars(self, names: Sequence[str]) -> None:
        left = min(max(map(self._width_of, names)), 0.4 * self.width) + _MARGIN
        right, top = self.width - self._width_of("100%") - 2 * _MARGIN, _LINE + 2
        self.height = top + _ROW * len(names)
        for at, text in self._ticks((right - left) / (self._width_of("×1000") + _MARGIN)):
            x = float(np.interp(at, self._span, (left, right)))
            self._line([(x, top), (x, self.height)], "border" if at else "faint")
            self.captions.append(Caption(text, x, _LINE / 2))
        self.captions.append(Caption("rows", self.width, _LINE / 2, 1))
        shares = [*self._effect.shares, max(1 - self._effect.shares.sum(), 0)]
        zero = float(np.interp(0, self._span, (left, right)))
        for row, (x, low, high) in enumerate(np.interp(self._figures.T, self._span, (left, right))):
            y, share = top + _ROW * (row + 0.5), shares[row]
            self._box(zero, y - 7, x, y + 7, "accent" if x > zero else "lower", 0.6)
            self._line([(low, y), (high, y)], "text", 1.5)
            self._box(
                0, y - _ROW / 2, self.width, y + _ROW / 2, "faint", 0, self._tip(names[row], row)
            )
            name = self._fitted(names[row], left - _MARGIN)
            text = "<1%" if 0 < share < 0.005 else f"{share:.0%}"
            self.captions += [Caption(name, left - _MARGIN, y, 1), Caption(text, self.width, y, 1)]

    def _heat_map(self) -> None:
        rows, columns = map(_names, self._effect.axes, self._effect.calendars)
        first, second = self._effect.features
        left = min(max(map(self._width_of, rows)), 0.3 * self.width) + _LINE + _MARGIN
        wide, longest = (self.width - left) / len(columns), max(map(self._width_of, columns))
        turned = longest + 4 > wide
        below = min(longest, 5 * _LINE) if turned else _LINE
        tall = min((self.height - below - 2 * _LINE - _MARGIN) / len(rows), 3 * _ROW)
        top, bottom = _LINE, _LINE + tall * len(rows)
        reach = max(float(np.abs(self._figures[0]).max()), _LEAST_REACH)
        for point, (value, low, high) in enumerate(self._figures.T):
            row, column = divmod(point, len(columns))
            x, y = left + wide * (column + 0.5), bottom - tall * (row + 0.5)
            tip = self._tip(f"{first} {rows[row]}, {second} {columns[column]}", point)
            ink = "accent" if value > 0 else "lower"
            for share, look in (
                (0.5, ("faint", 0.08, tip)),
                (0.25 if low <= 0 <= high else 0.5, (ink, abs(value) / reach, "")),
            ):
                across, up = share * wide - 0.5, share * tall - 0.5
                self._box(x - across, y - up, x + across, y + up, *look)
        for row in range(0, len(rows), math.ceil(0.8 * _LINE / tall)):
            name = self._fitted(rows[row], left - _LINE - _MARGIN)
            self.captions.append(Caption(name, left - 4, bottom - tall * (row + 0.5), 1))
        for column in range(0, len(columns), math.ceil(0.8 * _LINE / wide)):
            name, x = (
                self._fitted(columns[column], below if turned else wide),
                left + wide * (column + 0.5),
            )
            self.captions.append(
                Caption(name, x, bottom + (4 if turned else 10), 1 if turned else 0.5, turned)
            )
        self.height = bottom + below + _LINE + _MARGIN
        self.captions += [
            Caption(f"full colour: {_factor(reach)} or {_factor(-reach)}", self.width, 7, 1),
            Caption(self._fitted(first, bottom), _LINE / 2, (top + bottom) / 2, turned=True),
            Caption(
                self._fitted(second, self.width - left),
                (left + self.width) / 2,
                self.height - _LINE / 2,
            ),
        ]

    def _ticks(self, most: float) -> list[tuple[float, str]]:
        (low, high), ends = self._span, [0.0]
        for at in map(math.log, _FACTORS):
            if at - ends[-1] >= (high - low) / most:
                ends.append(at)
        return [
            (at, _factor(at)) for at in sorted({*ends, *(-at for at in ends)}) if low <= at <= high
        ]

    def _marks(self, axis: Floats, room: float) -> list[tuple[float, str]]:
        """Choose as many round numbers as have room, or else the two ends."""
        ends, is_whole = (axis[0], axis[-1]), not (axis % 1).any()
        calendar = self._effect.calendars[0]
        for most in (12, 8, 5, 3) if calendar else (8, 5, 3, 2):
            marks = (
                calendar_marks(np.array(ends), calendar, most)
                if calendar
                else round_ticks(ends, most, "{:.10g}", is_whole)
            )
            needed = max((self._width_of(text) for _, text in marks), default=0) + 2 * _MARGIN
            if len(marks) > 1 and (marks[1][0] - marks[0][0]) / np.ptp(ends) * room > needed:
                return marks
        return list(zip(ends, _names(np.array(ends), calendar), strict=True))

    def _tip(self, name: str, point: int) -> str:
        value, low, high = map(_factor, self._figures[:, point])
        return f"{name}: odds {value}, from {low} to {high}"

    def _fitted(self, text: str, room: float) -> str:
        """Shorten a name in its middle, since many differ only at one end."""
        whole = text = " ".join(text.split())
        for kept in range(min(len(whole) // 2, 40), 0, -1):
            if self._width_of(text) <= room + 0.5:
                break
            text = f"{whole[:kept]}…{whole[-kept:]}"
        return text

    def _line(self, points: Sequence[Sequence[float]], ink: str, width: float = 1) -> None:
        self.shapes.append(Shape(points, ink, width=width))

    def _box(
        self,
        left: float,
        top: float,
        right: float,
        bottom: float,
        ink: str,
        opacity: float,
        tip: str = "",
    ) -> None:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.shapes.append(Shape(corners, ink, opacity, tip=tip))


def _names(axis: Floats | tuple[str, ...], calendar: Calendar) -> Sequence[str]:
    """Write numbers with the digits that tell a hundredth of their range."""
    if isinstance(axis, tuple):
        return axis
    if calendar:
        whole_days = calendar == "date" and np.ptp(axis) > 20
        return [calendar_text(each // 1 if whole_days else each, calendar) for each in axis]
    digits = 2 - math.floor(math.log10(np.ptp(axis) or 1))
    return [f"{round(value, digits) + 0:.10g}" for value in axis.tolist()]


def _factor(log_odds: float) -> str:
    factor = ratio_text(abs(log_odds) / math.log(10))
    return ("÷" if log_odds < 0 and factor != "1" else "×") + factor
