"""Telling texts and lists of answers from levels, codes and people's names."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Literal

from credal_engine.data.columns.contents import Contents
from credal_engine.data.text import name_words
from credal_engine.data.words import answers, word_count

_TEXT_NAME = re.compile(
    r"comment|note|remark|descri|text|review|message|summary|subject|title|product|item|query"
    r"|question|feedback|reason|memo|narrative|merchant|bemerk|beschreib|produ[ki]t|titel|titre"
    r"|t[ií]tulo"
)
_KIND_NAME = re.compile(
    r"[ck]at[eé]gor|(\b|sub)(type?|tipo|kind|class|group|model|brand|product|area|region|zone|city"
    r"|country|zip|postal|postcode|store|department|title|ingredient|material|item|species|drug)\b"
)
_PERSON = (
    "user|customer|client|patient|employee|contact|student|passenger|member|person|holder|owner"
    "|agent|applicant|assignee|author|candidate|doctor|driver|guest|manager|nurse|rep|teacher"
)
_PEOPLE_NAME = re.compile(
    rf"(.* )?((first|last|full|given|family|middle|maiden|sur|fore|nick|{_PERSON}) ?name"
    r"|(vor|nach)name|pr[eé]nom|apellidos?|cognome|sobrenome|achternaam|фамилия|фио|姓名|氏名)"
)
_PERSON_NAME = re.compile(rf"(.* )?({_PERSON}|\w+ed (by|to))|name|nom|nombre|nome|naam|имя")
_PHONE_NAME = re.compile(
    r"\b((tele|cell)?phone|tel|mobile?|cell|fax|handy|whatsapp|t[eé]l[eé](f|ph)on\w*|телефон)\b"
    r"|电话|電話|手机"
)
_ADDRESS = re.compile(r"([^<>@]*<)?[^\s@]+@[^\s@]+\.\w{2,}>?")
_DIALLED = re.compile(r"\+?([ ()./-]*\d){7,15}")
_PHONE = re.compile(
    r"\+\d([ ()-]*\d){7,14}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4}|0\d{1,4}[ /-]([ -]?\d){7,8}"
)
_NAME_NAME = re.compile(r"title|name|nom|nombre|nome|naam|navn|namn|nama|имя|名前")
_NAME_PARTS = {"van", "von", "der", "den", "de", "del", "la", "da", "di", "dos", "bin", "al", "y"}
_MOST_LEVELS, _LONGEST_NAME = 30, 6


def named_as_kind(name: str) -> bool:
    """Say whether a column's name speaks of a sort of thing, rather than of one subject."""
    return _KIND_NAME.search(name_words(name)) is not None


def named_as_people(name: str) -> bool:
    return _PEOPLE_NAME.fullmatch(name_words(name)) is not None


def holds_people(contents: Contents) -> bool:
    """Under a name such as "driver", the values must look like names too."""
    texts = contents.spread
    whole_names = sum(" " in text and _may_be_name(text) for text in texts) >= 0.8 * len(texts)
    is_person = whole_names and _PERSON_NAME.fullmatch(name_words(contents.name)) is not None
    return is_person or named_as_people(contents.name)


def holds_contacts(contents: Contents, as_numbers: bool) -> bool:
    """E-mail addresses or phone numbers. Plain numbers are such only under a name like "mobile"."""
    is_named = _PHONE_NAME.search(name_words(contents.name))
    if as_numbers and not (is_named and contents.span.whole):
        return False
    phone, texts = _DIALLED if is_named else _PHONE, contents.spread
    return 2 * sum(_is_contact(text[:100], phone) for text in texts) > len(texts)


def _is_contact(text: str, phone: re.Pattern[str]) -> bool:
    return bool(_ADDRESS.fullmatch(text) if "@" in text else phone.fullmatch(text))


def _may_be_name(text: str) -> bool:
    words = [word.strip('("') for word in text.split() if word not in _NAME_PARTS]
    capitals = not any(word[:1].islower() for word in words) and text != text.lower()
    return capitals and len(words) <= _LONGEST_NAME and not any(map(str.isdigit, text))


def worded_kind(contents: Contents) -> Literal["text", "tags"] | None:
    texts, name = contents.spread, name_words(contents.name)
    if len(texts) < 3 or holds_people(contents) or holds_contacts(contents, False):
        return None
    if _are_answers(texts):
        return "tags"
    length, is_named = sum(map(word_count, texts)) / len(texts), bool(_TEXT_NAME.search(name))
    if length < 1.8 or 2 * sum(map(str.isalpha, whole := "".join(texts))) < 0.8 * len(whole):
        return None
    distinct = len(contents.own_levels[0])
    are_names = sum(map(_may_be_name, texts)) >= 0.8 * len(texts)
    if 2 * distinct <= contents.filled:
        is_text = distinct > _MOST_LEVELS and (is_named or length >= 3 or not are_names)
    elif _NAME_NAME.fullmatch(name):
        is_text = length >= _LONGEST_NAME
    else:
        is_text = is_named or (length >= 3 and not are_names)
    return "text" if is_text else None


def _are_answers(texts: Sequence[str]) -> bool:
    """The cells hold now more and now fewer of the same few parts, and are no sentences."""
    if 2 * sum(text.endswith(tuple(".!?。！？")) for text in texts) > len(texts):
        return False
    cells = [answers(text) for text in texts]
    counts, sizes = Counter(chain.from_iterable(cells)), Counter(map(len, cells))
    recurring = sum(count for count in counts.values() if count >= 3)
    # "Lyon, France" has two parts as well, but each has its place.
    moving = {next(iter(each), "") for each in cells} & {
        part for each in cells for part in [*each][1:]
    }
    several = len(cells) - sizes[0] - sizes[1] >= 0.3 * len(cells)
    return several and 5 * len(moving) >= len(counts) and recurring >= 0.75 * counts.total()
