"""Words that multiply a number: 21.3K, 500 g beside 2 kg, and 88.10 DR."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from credal_engine.data.columns.amounts import CENTS, Amount
from credal_engine.data.columns.numbers import decimal_evidence, parse_numbers

Factors = dict[str, float]
"""By the word in lower case. A bare number is read only if there is one for no word."""


def _scale(*steps: tuple[float, str]) -> Factors:
    return {word.casefold(): factor for factor, words in steps for word in words.split()}


_BOOKS = _scale(
    (-1, "D Dr Db Dt debit débit débito debet debe dare S Soll af Wn Дт 借"),
    (1, "C Cr Ct K Kr credit crédit crédito kredit haber avere A H Haben bij Ma Кт 贷 貸"),
)
_COUNTS = (
    _scale(
        (1e3, "K Tsd thousand mil mila tys tis тыс 千 천 ألف"),
        (1e4, "万 萬 만"),
        (1e5, "lac lacs lakh lakhs"),
        (1e6, "M MM mn mi Mio mill mln million millions Millionen millones milhões млн"),
        (1e8, "亿 億 억"),
        (1e9, "B bn bi Md Mrd mld billion млрд"),
        (1e12, "T tn trillion"),
    ),
    _scale((1e3, "K"), (1e5, "L lac lacs lakh lakhs"), (1e7, "Cr crore crores")),
    _scale((1e3, "K rb ribu"), (1e6, "jt juta"), (1e9, "M miliar")),
)
_UNITS = (
    _scale(
        *((1e-3, "mg мг"), (1, "g gr gram grams г"), (1e3, "kg kgs кг"), (1e6, "t т")),
        *((28.349523125, "oz"), (453.59237, "lb lbs")),
    ),
    _scale(
        *((1e-3, "mm мм"), (1e-2, "cm см"), (1, "m м"), (1e3, "km км")),
        *((0.0254, "in inch inches"), (0.3048, "ft feet"), (1609.344, "mi mile miles")),
    ),
    _scale(
        (1, "d day days Tag Tage jour jours día días dia dias"),
        (7, "w wk wks week weeks Woche Wochen semaine semaines semana semanas"),
        (30.4375, "mo mos month months Monat Monate mois mes meses"),
        (365.25, "y yr yrs year years Jahr Jahre an ans año años ano anos"),
    ),
)
_PREFIXES = (
    _scale((1e-9, "n"), (1e-6, "µ u mc"), (1e-3, "m м"), (1e-2, "c"), (0.1, "d"), (1e3, "k к")),
    _scale((1e3, "k к"), (1e6, "M М"), (1e9, "G Г"), (1e12, "T Т")),
)
_WIDEST_GAP = 2
"""In powers of ten, between neighbouring numbers on a scale that plainly fits them."""


def guess_factors(amounts: Sequence[Amount]) -> Factors:
    """The scale that has nearly all the words, or of several the one that leaves no wide gap.

    So an M is a million beside 850,000, and a Cr is a credit beside 88.10.
    """
    if not any(each.word for each in amounts):
        return {}
    figures = np.array([each.figure for each in amounts], dtype=object)
    sizes = np.abs(parse_numbers(figures, decimal_evidence(figures)[0] or "."))
    words = [each.word.casefold() for each, size in zip(amounts, sizes, strict=True) if size > 0]
    sizes, uses = sizes[sizes > 0], Counter(words)
    if len(uses) < 2 or len(words) <= 10:
        return {}

    def gap(factors: Factors) -> float:
        scaled = sizes * np.array([abs(factors.get(word, np.nan)) for word in words])
        return max(_WIDEST_GAP, float(np.diff(np.log10(np.sort(scaled[scaled > 0]))).max()))

    def is_likely(factors: Factors) -> bool:
        known = uses.keys() & factors.keys()
        worded = sum(uses[word] for word in known - {""}) >= 0.9 * (len(words) - uses[""])
        if not worded or len(known) < 2 or sum(map(uses.__getitem__, known)) < 0.9 * len(words):
            return False
        # One word alone, as in the house number 12B, may be anything.
        return len(known - {""}) > 1 or gap(factors) == _WIDEST_GAP

    has_cents = sum(map(bool, map(CENTS.search, figures))) >= 0.9 * len(words)
    likely = [*filter(is_likely, _scales(uses, has_cents))]
    return min(likely, key=gap, default={})


def _scales(uses: Counter[str], has_cents: bool) -> Iterator[Factors]:
    """Units are given as multiples of the commonest."""
    usual = next(word for word, _ in uses.most_common() if word)
    # Without cents, an S or an H is rather a second or an hour.
    books = {word: sign for word, sign in _BOOKS.items() if has_cents or len(word) > 1}
    # Where only credits are marked, as on a card's statement, a bare amount is a debit.
    flip = 1 if any(books.get(word) == -1 for word in uses) else -1
    if flip == 1 or len(usual) > 1:
        yield {word: sign * flip for word, sign in books.items()} | {"": 1}
    yield from (counts | {"": 1} for counts in _COUNTS)
    prefixed = (
        {prefix + base: factor for prefix, factor in (prefixes | {"": 1}).items()}
        for base in filter(None, (usual, usual[1:]))
        for prefixes in _PREFIXES
    )
    for units in (*_UNITS, *prefixed):
        if usual in units:
            yield {word: factor / units[usual] for word, factor in units.items()}
