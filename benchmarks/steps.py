"""Each step at a million rows, beside pandas. Both start from the same CSV files, read already."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import credal_engine as credal

ROWS, ACCOUNTS = 1_000_000, 200_000


def frames():
    random = np.random.default_rng(0)

    def loans(rows):
        frame = pd.DataFrame(np.array(list("abcd"))[random.integers(0, 4, (rows, 5))])
        return frame.add_prefix("f").assign(
            account=[f"A{number}" for number in random.integers(0, ACCOUNTS * 1.05, rows)],
            debt=random.uniform(0, 9_000, rows).round(2),
            income=random.uniform(500, 20_000, rows).round(2),
        )

    accounts = pd.DataFrame({"account": [f"A{n}" for n in random.permutation(ACCOUNTS)]})
    accounts["region"] = random.choice(["north", "south", "east", "west"], ACCOUNTS)
    accounts["limit"] = random.uniform(0, 5_000, ACCOUNTS).round(2)
    return {"loans": loans(ROWS), "more": loans(ROWS // 10), "accounts": accounts}


def timed(work, *arguments):
    """Give the result, and the least processor time of three tries."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        result = work(*arguments)
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in frames().items():
            frame.to_csv(Path(folder, name), index=False)
        names = ("loans", "more", "accounts")
        (table, more, accounts), reading = timed(
            lambda: [credal.read_table(Path(folder, name)) for name in names]
        )
        (frame, rest, others), theirs = timed(
            lambda: [pd.read_csv(Path(folder, name)) for name in names]
        )
    cases = {
        credal.Append(more): lambda f: pd.concat([f, rest], ignore_index=True),
        credal.Join(accounts, "account"): lambda f: f.merge(others, "left", validate="m:1"),
        credal.Derive("load", "[debt]/[income]"): lambda f: f.assign(load=f.debt / f.income),
        credal.RenameLevel("f0", "a", "b"): lambda f: f.assign(f0=f.f0.replace("a", "b")),
        credal.CutClasses("debt", credal.CutRule("typed", points=(1_000, 5_000))): lambda f: (
            f.assign(debt=pd.cut(f.debt, [-np.inf, 1_000, 5_000, np.inf]))
        ),
        credal.KeepRows("income >= 2000"): lambda f: f[f.income >= 2000],
    }

    def in_turn(frame):
        for work in cases.values():
            frame = work(frame)
        return frame

    def show(name, own, baseline):
        print(f"{name:<48} {own:6.2f} s, pandas {baseline:6.3f} s: {own / baseline:5.1f} times")

    for step, work in cases.items():
        show(str(step), timed(credal.with_steps, table, [step])[1], timed(work, frame)[1])
    (shaped, own), (expected, baseline) = (
        timed(credal.with_steps, table, cases),
        timed(in_turn, frame),
    )
    np.testing.assert_allclose(shaped.cells["load"], expected["load"], rtol=1e-12)
    show("All six", own, baseline)
    show("All six, with reading the files", own + reading, baseline + theirs)
