"""Reading notes are known by their wording, so each that warns is met here in a real file."""

from pathlib import Path

import pytest

from tests.findings.tables import CASES, by_kind, saved, tidy

ROWS = range(120)


def lines(header, cells, separator=","):
    rows = (separator.join([cell, "ab"[n % 7 % 2]]) for n, cell in enumerate(cells))
    return "\n".join([f"{header}{separator}y", *rows]) + "\n"


def described(credal, text, *flags):
    Path("a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return credal("describe", "a.csv", "--target", "y", "--json", *flags)


NUMBERS = [f"{n * 37 % 101}.5" for n in ROWS]
WITH_REMEDIES = {
    "missing-code": lines("x", [*NUMBERS, "-999", "-999", "?"]),
    "missing-or-level": "x,y\n"
    + "".join(f"{NUMBERS[n] if n else 'NA'},{['DE', 'FR', 'NA'][n % 3]}\n" for n in ROWS),
    "decimal-mark": lines("x", [f"{1 + n % 9},{100 + n * 7}" for n in ROWS], "\t"),
}
WITHOUT = {
    "mixed-currencies": lines("x", [f"{'$€'[n % 2]}{NUMBERS[n]}" for n in ROWS]),
    "unreadable-cells": lines("x", [*NUMBERS, "see note"]),
    "similar-spellings": lines("x", [["Aa", "AA", "aa"][n % 3] for n in ROWS]),
    "ragged-rows": lines("w,x", [f"{n % 3},{NUMBERS[n]}" for n in ROWS]) + "1,2.5\n1,3.5,a\n",
    "encoding": lines("x", [["café crème", "thé glacé"][n % 3 % 2] for n in ROWS]).encode("cp1252"),
}


@pytest.mark.parametrize("kind", WITH_REMEDIES)
def test_a_doubt_has_a_remedy_that_ends_it(credal, kind):
    outcome = described(credal, WITH_REMEDIES[kind])
    finding = by_kind(outcome)[kind]
    assert finding["text"] in outcome.json["notes"]
    assert kind not in by_kind(described(credal, WITH_REMEDIES[kind], *finding["remedy"]["flags"]))


@pytest.mark.parametrize("kind", WITHOUT)
def test_a_note_that_warns_is_a_finding(credal, kind):
    assert list(by_kind(described(credal, WITHOUT[kind]))) == [kind]


def test_a_note_is_said_once(credal):
    outcome = credal("describe", CASES / "missing-codes/a.csv", "--target", "frost")
    assert outcome.err.count("-999") == 1 and "note: temperature" in outcome.err
    test = saved(tidy(20).assign(grade="top"), "t.csv")
    assert credal("evaluate", saved(tidy()), "--test", test).err.count('"top"') == 1


def test_another_currency_is_serious(credal):
    credal("train", CASES / "other-currency/a.csv", "--target", "tier", "-o", "m.credal")
    outcome = credal("predict", "m.credal", CASES / "other-currency/a.new.csv")
    assert any(line.startswith("serious:") and "in ¥" in line for line in outcome.err.splitlines())
