"""The section on the columns that matter and the kinds of row that are hard."""

from xml.etree.ElementTree import Element

from credal_engine.analysis.explaining.importance import Importance
from credal_engine.analysis.explaining.segments import Segments
from credal_engine.output.report.markup import bullets, hint, section, table, tag

_MOST_COLUMNS = 20


def where_section(importance: Importance, segments: Segments) -> Element:
    shown = importance.columns[:_MOST_COLUMNS]
    about = "Importance is how much worse the predictions get when a column is shuffled (log loss)."
    if len(shown) < len(importance.columns):
        about += f" These are the {len(shown)} strongest columns."
    columns = (
        (each.name, f"{each.importance:.3f}" if each.is_clear else "no clear effect")
        for each in shown
    )
    rules = [(each.rule, f"{each.rows:,}", each.contrast) for each in segments.segments]
    return section(
        "Where and why",
        hint(about),
        table(("column", "importance"), columns, numbers=[1]),
        tag("h3", "Hard kinds of row"),
        table(("rows where", "rows", "trouble"), rules, [1]) if rules else hint(segments.absence),
        bullets((*importance.notes, *segments.notes)),
    )
