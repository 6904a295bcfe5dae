"""The rows that survey tools and data programs put between the names and the answers."""

import re
from collections.abc import Sequence

from credal_engine.data.columns.numbers import is_number
from credal_engine.data.text import fold

_MOST_ROWS = 3
_QUALTRICS = re.compile(r'\{\s*["\']ImportId["\']\s*:')
_SURVEY_MONKEY = {"response", "open-ended response"}
_HASHTAG = re.compile(r"#[a-z]\w*( ?\+\w+)*")
_TYPE = re.compile(
    "string|text|character|numeric|number|integer|int|float|double|date|datetime|time|boolean"
    "|logical|factor|nominal|ordinal|categorical|continuous|discrete|class|meta"
)


def extra_header_rows(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """How many of the rows below the header describe the columns too."""
    count = 0
    for place, row in enumerate(below[:_MOST_ROWS]):
        if any(_QUALTRICS.match(cell.strip()) for cell in row):
            count = place + 1
    while count < min(_MOST_ROWS, len(below) - 2) and _describes(
        header, below[count], below[count + 1 :]
    ):
        count += 1
    return count


def names_options(row: Sequence[str]) -> bool:
    """SurveyMonkey's second row, which names each option of the question above it."""
    return not _SURVEY_MONKEY.isdisjoint(map(fold, row))


def with_options(header: Sequence[str], options: Sequence[str]) -> list[str]:
    names, question = [], ""
    for name, option in zip(header, [*options, *[""] * len(header)], strict=False):
        question = name or question
        plain = not option.strip() or fold(option) in _SURVEY_MONKEY
        names.append(name if plain else f"{question}: {option}")
    return names


def _describes(header: Sequence[str], row: Sequence[str], later: Sequence[Sequence[str]]) -> bool:
    cells = {place: fold(cell) for place, cell in enumerate(row[: len(header)]) if cell.strip()}
    if not cells:
        return False
    texts = list(cells.values())
    echoes = sum(text == fold(header[place]) for place, text in cells.items())
    questions = sum(
        (len(text) > 8 and text.endswith(("?", "？")))
        or text.replace(" ", "") == fold(header[place]).replace(" ", "")
        for place, text in cells.items()
    )
    wordy = not any(map(is_number, texts))
    tagged = all(_HASHTAG.fullmatch(text) or _TYPE.fullmatch(text) for text in texts)
    asks = wordy and echoes < len(cells) and questions >= max(2, len(cells) / 4)
    if not (names_options(row) or tagged or asks):
        return False
    # An answer comes again further down.
    kept = [at for at in cells if not names_options(row) or cells[at] in _SURVEY_MONKEY]
    return not any(other[at : at + 1] == [row[at]] for at in kept for other in later)
