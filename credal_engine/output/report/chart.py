"""The measures over the caution value, as SVG."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element

import numpy as np

from credal_engine.analysis.evaluation.curves import Curves
from credal_engine.models.options.scale import caution_text, place_of, ticks_of
from credal_engine.models.options.setting import Slider
from credal_engine.output.report.markup import path_through, picture, tag
from credal_engine.predicting.measures.names import ALL_MEASURES

_LEFT, _RIGHT, _TOP, _BOTTOM = 48.0, 660.0, 26.0, 280.0
_LABEL_WIDTH, _LABEL_ROOM = 36, 100
# Okabe and Ito's colours, with dashes that tell the lines apart in black and white.
_PENS = (
    ("#0072b2", "none"),
    ("#009e73", "8 3"),
    ("#d55e00", "2 3"),
    ("#cc79a7", "10 3 2 3"),
    ("#e69f00", "4 4"),
)


def curves_chart(curves: Curves, names: Sequence[str], chosen: float) -> Element:
    slider = curves.caution.slider
    assert slider is not None
    across = [_across(place_of(slider, value)) for value in curves.values]
    heights = np.concatenate([curves.series(name) for name in names])
    is_share = "cost" not in names
    low, high = (0, 1) if is_share else (min(np.nanmin(heights), 0), max(np.nanmax(heights), 0))
    span = high - low or 1
    marks = [low + span * fifth / 5 for fifth in range(6)]
    parts = list(_axes(slider, [f"{m:.0%}" if is_share else f"{m:.3g}" for m in marks]))
    for place, name in enumerate(names):
        points = zip(across, map(_down, (curves.series(name) - low) / span), strict=True)
        stretches = groupby(points, lambda point: not math.isnan(point[1]))
        line = " ".join(path_through(stretch) for defined, stretch in stretches if defined)
        y = _TOP + 10 + 24 * place
        key = path_through([(_RIGHT + 20, y), (_RIGHT + 50, y)])
        color, dashes = _PENS[place]
        pen = {"class_": "curve", "stroke": color, "stroke_dasharray": dashes}
        parts += [tag("path", d=line, data_measure=name, **pen), tag("path", d=key, **pen)]
        parts.append(_text(ALL_MEASURES[name].label, _RIGHT + 58, y + 4, "start"))
    x = _across(place_of(slider, chosen))
    parts.append(tag("path", d=path_through([(x, _TOP - 6), (x, _BOTTOM)]), class_="chosen"))
    parts.append(_text(caution_text(slider, chosen), max(x, _LABEL_ROOM), _TOP - 12))
    return picture(f"Measures over {curves.caution.label}", (0, 0, 880, _BOTTOM + 48), *parts)


def _across(place: float) -> float:
    return _LEFT + (_RIGHT - _LEFT) * place


def _down(share: float) -> float:
    return _BOTTOM - share * (_BOTTOM - _TOP)


def _axes(slider: Slider, marks: Sequence[str]) -> Iterator[Element]:
    for fifth, mark in enumerate(marks):
        y = _down(fifth / 5)
        yield tag("path", d=path_through([(_LEFT, y), (_RIGHT, y)]), class_="grid")
        yield _text(mark, _LEFT - 8, y + 4, "end")
    free = 0.0
    for place, label in ticks_of(slider):
        x = _across(place)
        yield tag("path", d=path_through([(x, _TOP), (x, _BOTTOM + 4)]), class_="grid")
        if x >= free:
            free = x + _LABEL_WIDTH
            yield _text(label, x, _BOTTOM + 19)
    yield _text("← less cautious", _LEFT, _BOTTOM + 40, "start")
    yield _text(slider.symbol, (_LEFT + _RIGHT) / 2, _BOTTOM + 40)
    yield _text("more cautious →", _RIGHT, _BOTTOM + 40, "end")


def _text(text: str, x: float, y: float, anchor: str = "middle") -> Element:
    return tag("text", text, x=x, y=y, text_anchor=anchor)
