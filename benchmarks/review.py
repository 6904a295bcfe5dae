"""The review desk at a million rows: filtering, deciding, finding rows again, and reasons."""

import os
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.window import run_for, run_until, workers
from credal_engine import Condition, export_predictions
from credal_gui.app import missing_display, open_window
from credal_gui.state import autosave

ROWS = 1_000_000


def write_customers(path):
    random = np.random.default_rng(0)
    levels = random.integers(0, 4, (ROWS, 8))
    frame = pd.DataFrame(np.array(list("abcd"))[levels]).add_prefix("f")
    frame.insert(0, "customer_id", [f"C{number}" for number in random.permutation(ROWS)])
    frame["amount"] = random.uniform(0, 100, ROWS).round(2)
    log_odds = (levels[:, :3] - 1.5).sum(axis=1) / 2 + frame["amount"] / 50 - 1
    frame["churn"] = np.where(random.logistic(size=ROWS) < log_odds, "Yes", "No")
    frame.to_parquet(path)


def print_steps(window, name, steps):
    """Each until its result is painted. The processor's time does not count other programs."""
    walls, works = [], []
    for step in steps:
        wall, work = time.perf_counter(), time.process_time()
        step()
        run_until(lambda: not window.activity.busy)
        QApplication.processEvents()
        walls.append(1e3 * (time.perf_counter() - wall))
        works.append(1e3 * (time.process_time() - work))
    figures = f"median {statistics.median(walls):.0f} ms, longest {max(walls):.0f} ms"
    print(f"  {name}: {figures}; processor {statistics.median(works):.0f} ms", flush=True)


def print_desk(window, folder):
    page, analysis = window.workbench.page, window.workbench.analysis
    table, slider = page.predictions.table, page.caution.slider
    moves = [lambda n=n: slider.setValue(n) for n in range(800, 1000, 20)]
    print_steps(window, "a step of the slider, for comparison", moves)
    # The search for findings that follows it is no part of the next steps.
    run_until(lambda: not window.workbench.findings.busy)
    for name, conditions in (
        ("filter by values", [Condition(f"f{k}", ("a", "c")) for k in range(8)]),
        ("filter by a range", [Condition("amount", low=low) for low in range(10, 90, 10)]),
    ):
        print_steps(window, name, [lambda c=c: page.show_rows([c]) for c in conditions])
    page.show_rows([])
    page.review()
    table.filters.buttons["All"].click()
    print_steps(window, "decide a row", [lambda: QTest.keyClick(table.view, "1")] * 30)
    review = table.view.predictions.sheet.review
    assert len(review.verdicts) == 30
    for row in range(0, ROWS, 1000):
        review = review.decided(row, {"churn": "Yes"})
    reversed_table = replace(review.table, cells=review.table.cells[::-1].reset_index(drop=True))
    print_steps(window, "find 1,000 decisions again", [lambda: review.moved_to(reversed_table)])
    some = (analysis.predictions, analysis.shown_settings, Path(folder, "out.csv"))
    for reasons in (False, True):
        print_steps(
            window,
            f"export 10,000 rows{' with reasons' * reasons}",
            [lambda r=reasons: export_predictions(*some, rows=range(10_000), reasons=r)],
        )


def main():
    if missing_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # A draft's work would be counted against whichever step it met.
    autosave.SECONDS = 3600
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = open_window(QApplication([]))
        window.resize(1366, 768)
        write_customers(path := Path(folder, "customers.parquet"))
        run_for(1)
        run_until(lambda: not workers())
        window.workbench.files.open(path)
        run_until(lambda: not window.activity.busy)
        window.workbench.analysis.train()
        run_until(lambda: not window.activity.busy)
        window.workbench.findings.stop()
        run_until(lambda: not workers())
        print(f"{ROWS:,} synthetic rows: an identifier, 8 four-level features and a number")
        print_desk(window, folder)
        window.close_without_asking()
