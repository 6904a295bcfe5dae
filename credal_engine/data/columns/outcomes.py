"""Names that tell that a column is what a table is about."""

import re
from collections.abc import Sequence

from credal_engine.data.text import name_words

_OUTCOME = re.compile(
    r"(is |has |was |did )?("
    r"(target|outcome|label|class label|ground truth)( (variable|class|column))?"
    r"|survived|survival|died|dead|death( event)?|churn(ed)?|attrition|exited|fraud(ulent)?|spam"
    r"|defaulted|approved|admitted|readmitted|converted|diagnosis|result|malignant"
    r"|ziel(variable)?|ergebnis|diagnose|überlebt|cible|résultat|diagnostic|objetivo|resultado"
    r"|diagnóstico|sobrevivió|esito|uitkomst|wynik"
    r")( flag| status)?"
)
# In the middle of a table, these are as likely to be a travel class or a coordinate.
_AT_AN_END = re.compile(r"class(e|es)?|klasse|clase|response|status|default|y")


def by_likeness_to_an_outcome(names: Sequence[str]) -> list[str]:
    """The names that look like an outcome, the likeliest first."""
    words = {name: name_words(name) for name in names}
    last = [name for name in names[-1:] if _AT_AN_END.fullmatch(words[name])]
    plain = [name for name in reversed(names) if _OUTCOME.fullmatch(words[name])]
    first = [name for name in names[:1] if words[name] in ("class", "classe", "klasse", "clase")]
    return [*last, *plain, *first]
