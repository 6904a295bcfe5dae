"""The words of texts in any script, and the answers of a cell that holds several."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, compress, pairwise, zip_longest

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Bools, Ints
from credal_engine.data.rows import FEWEST_ROWS_KEPT, Variable
from credal_engine.data.text import fold

WORD, PAIR, PIECE, LONG_PIECE = range(4)
"""The sorts of term. A term's key ends in its sort."""
LONGEST_TEXT = 10_000
"""Only so many characters of a text are read."""
_SPACE, _LETTER, _ALONE = range(3)
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "YI ")
_MARKS = "?!%？！"
_BASE = 0x9E3779B97F4A7C15
_BETWEEN_ANSWERS = re.compile(r"[,;|\n，；、،]")
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[\w.-]+", re.ASCII)
_LONG_NUMBER = re.compile(r"[0-9](?:[ ()-]{0,2}[0-9]){6,}")
_TEXTS_COMPARED = 5_000


def plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:LONGEST_TEXT])
    return without_contacts(text).casefold().replace("’", "'")


def without_contacts(text: str) -> str:
    """Drop e-mail addresses and numbers as long as a phone's, which no model may keep."""
    return _LONG_NUMBER.sub(" ", _ADDRESS.sub(" ", text) if "@" in text else text)


@cache
def _sort_of(point: int) -> int:
    """A symbol is a word by itself, and so is a character of a script that has no spaces."""
    letter = chr(point)
    if unicodedata.category(letter)[0] in "LMN":
        return _ALONE if unicodedata.name(letter, "").startswith(_UNSPACED) else _LETTER
    return _ALONE if letter in _MARKS or unicodedata.category(letter) in ("So", "Sc") else _SPACE


def _letters(texts: Sequence[str]) -> tuple[Array, Array, Ints]:
    """Give the code points of the texts with spaces round them, their sorts, and their texts."""
    joined = f" {' '.join(texts)} ".encode("utf-32-le", "surrogatepass")
    points = np.frombuffer(joined, np.uint32)
    present = np.flatnonzero(np.bincount(points))
    table = np.zeros(present[-1] + 1, np.uint8)
    table[present] = [*map(_sort_of, present.tolist())]
    sorts = table[points]
    inside = np.flatnonzero((points == ord("'")) | (points == ord("’")))
    sorts[inside[(sorts[inside - 1] == _LETTER) & (sorts[inside + 1] == _LETTER)]] = _LETTER
    sizes = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
    return points, sorts, np.arange(len(texts), dtype=np.int32).repeat(sizes)


def _bounds(sorts: Array) -> tuple[Ints, Ints]:
    apart = (sorts[1:] != _LETTER) | (sorts[:-1] != _LETTER)
    starts, ends = (np.flatnonzero(apart & (each != _SPACE)) for each in (sorts[1:], sorts[:-1]))
    return starts + 1, ends + 1


def word_places(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """Find where each word of each text starts and ends."""
    _, sorts, owners = _letters([text[:LONGEST_TEXT] for text in texts])
    starts, ends = _bounds(sorts)
    rows = owners[starts]
    offsets = np.searchsorted(owners, rows) + 1
    places = [*zip((starts - offsets).tolist(), (ends - offsets).tolist(), strict=True)]
    return [places[a:b] for a, b in pairwise(np.searchsorted(rows, np.arange(len(texts) + 1)))]


def is_unspaced(letter: str) -> bool:
    return letter.isalpha() and _sort_of(ord(letter)) == _ALONE


def word_count(text: str) -> float:
    """Where a script has no spaces, about two characters make a word."""
    spaced = sum(any(map(str.isalpha, word)) for word in text[:200].split())
    return max(spaced, 0 if text.isascii() else sum(map(is_unspaced, text[:200])) / 2)


def terms(texts: Sequence[str], with_pieces: bool) -> tuple[Ints, Array]:
    """List the text and the key of each word, each pair of words, and each piece of a word.

    A piece has 2 to 4 characters, or 3 in a script without spaces. A key is a polynomial hash.
    """
    points, sorts, owners = _letters([*map(plain, texts)])
    points = np.where(sorts == _SPACE, ord(" "), points).astype(np.uint64)
    base, (starts, ends) = np.uint64(_BASE), _bounds(sorts)
    powers, inverses = (
        np.full(len(points), pow(_BASE, sign, 2**64), np.uint64).cumprod() for sign in (1, -1)
    )
    sums = (points * powers).cumsum()
    words, rows = (sums[ends - 1] - sums[starts - 1]) * inverses[starts - 1], owners[starts]
    # A question mark tells something, but knowing it is not knowing a word.
    is_mark = np.isin(points[starts], [*map(ord, _MARKS)])
    pairs = np.flatnonzero(rows[1:] == rows[:-1])
    found = [
        (rows[~is_mark], words[~is_mark], WORD),
        (rows[is_mark], words[is_mark], PAIR),
        (rows[pairs], (words[pairs] >> np.uint64(7)) * base + words[pairs + 1], PAIR),
    ]
    if with_pieces:
        spaced, alone = sorts == _LETTER, sorts == _ALONE
        twos = points[:-1] * base + points[1:]
        threes = twos[:-1] * base + points[2:]
        for keys, wanted, sort in (
            (twos, spaced[:-1] | spaced[1:], PIECE),
            (threes, spaced[1:-1] | (alone[:-2] & alone[1:-1] & alone[2:]), PIECE),
            (threes[:-1] * base + points[3:], spaced[1:-2] & spaced[2:-1], LONG_PIECE),
        ):
            found.append((owners[: len(keys)][wanted], keys[wanted], sort))
    marked = [keys << np.uint64(2) | np.uint64(sort) for _, keys, sort in found]
    return np.concatenate([rows for rows, _, _ in found]), np.concatenate(marked)


def word_sets(texts: Sequence[str]) -> list[set[str]]:
    """Give each text's words. Without spaces, two characters in a row are taken for one."""
    texts = [*map(plain, texts)]
    return [
        {text[a : b + is_unspaced(text[a]) * is_unspaced(text[b : b + 1])] for a, b in places}
        for text, places in zip(texts, word_places(texts), strict=True)
    ]


def answers(cell: str) -> dict[str, str]:
    """Give the answers in a cell as they are typed, by their folded form."""
    parts = (part.strip().strip("[]{}\"'") for part in _BETWEEN_ANSWERS.split(cell))
    return {fold(part): part for part in parts if part}


def typical_words(
    variable: Variable, codes: Array, labels: Ints, most: int
) -> tuple[dict[str, Bools], Ints]:
    """Find the words or answers that go most with each class, up to `most` with equal turns.

    With one class they are the commonest. Gives, for each, which rows of a sample have it,
    and the rows of that sample.
    """
    rows = np.flatnonzero(codes != MISSING)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:_TEXTS_COMPARED])
    texts = [variable.levels[code] for code in codes[rows]]
    is_tags = variable.form == "tags"
    sets = [{*answers(text).values()} for text in texts] if is_tags else word_sets(texts)
    totals = Counter(chain.from_iterable(sets))
    rankings = []
    for label in np.unique(labels[rows]):
        own = labels[rows] == label
        counts, share = Counter(chain.from_iterable(compress(sets, own))), own.mean() % 1
        # By how many standard errors the class has the word more often than the others do.
        leads = {
            word: (count - share * totals[word])
            / np.sqrt(totals[word] * (1.01 - totals[word] / len(rows)))
            for word, count in counts.items()
            if totals[word] >= FEWEST_ROWS_KEPT
        }
        rankings.append(
            sorted(leads, key=lambda word: (-leads[word], -len(word), word))[: 3 * most]
        )
    chosen: dict[str, Bools] = {}
    for word in filter(None, chain(*zip_longest(*rankings))):
        if len(chosen) == most:
            break
        having = np.array([word in each for each in sets])
        # Words that nearly always come together say one thing.
        if all(5 * np.sum(having ^ each) > having.sum() for each in chosen.values()):
            chosen[word] = having
    return chosen, rows
