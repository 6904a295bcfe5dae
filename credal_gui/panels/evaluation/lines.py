"""From measures to the lines of a chart."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from credal_engine.analysis.evaluation.curves import series
from credal_engine.predicting.measures.names import ALL_MEASURES, measure_text
from credal_gui.plots.line_chart import Line


def measure_lines(
    measures: Sequence[Mapping[str, Any]], names: Sequence[str], target: str | None
) -> list[Line]:
    lines = []
    for name in names:
        heights = series(measures, name, target)
        texts = [measure_text(name, None if math.isnan(each) else each) for each in heights]
        lines.append(Line(ALL_MEASURES[name].label, ALL_MEASURES[name].help, heights, texts))
    return lines
