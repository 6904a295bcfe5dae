"""Deciding the rows shown, one key each."""

from functools import partial
from itertools import compress

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QSizePolicy

from credal_engine.core.arrays import MISSING
from credal_engine.data.label_sets import named_classes, set_label
from credal_engine.data.review import Verdict
from credal_gui.panels.predictions.case_view import CaseView
from credal_gui.panels.predictions.view import PredictionsView
from credal_gui.state.analysis import Analysis
from credal_gui.state.desk import SUSPECTS, ReviewQueue
from credal_gui.widgets.controls import ElidedComboBox, push_button, tool_button
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.text import plain_label, tooltip

_KEYS = "123456789"
_LIKELIEST = 5
"""With more classes than keys, the keys stand for so many of the row's likeliest."""
_BUTTON_PADDING = 34
_RULING_HELP = (
    "Press X and then a class's key to say that the row is not of that class. "
    "The classes that are left become the decision, such as A|B."
)
_TRAINING_HELP = (
    "Train again, with your corrections and your decisions on unlabelled rows. "
    "They are never used for testing, since they were picked for being hard."
)


class ReviewBar(QFrame):
    """The bar takes its keys from the table, which keeps the focus."""

    recorded = Signal(object)
    row_wanted = Signal(int)
    dismissed = Signal()

    def __init__(self, analysis: Analysis, view: PredictionsView) -> None:
        super().__init__()
        self.setProperty("role", "strip")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._analysis, self._view = analysis, view
        self._queue: ReviewQueue | None = None
        self._row: int | None = None
        self._keyed: list[str] = []
        self._steps: list[Verdict] = []
        """For undoing, this holds what was said of each row before."""
        self._noting: int | None = None
        self.case = CaseView()
        self.left = plain_label(role="heading")
        self.target = ElidedComboBox("Target to decide", width=130)
        self.other = ElidedComboBox("Another class", width=144)
        self.classes = [push_button("", partial(self._press, key)) for key in range(len(_KEYS))]
        self.rule_out = tool_button("Rule out (X)", view.setFocus, _RULING_HELP)
        self.note = QLineEdit(placeholderText="Note (N)")
        self.skip = tool_button("Skip (Space)", self._skip, "Leave this row for later.")
        self.undo = tool_button("Undo (Backspace)", self._undo, "Delete clears any row's decision.")
        self.train = push_button("Train with my decisions", self._train, _TRAINING_HELP)
        for button in (*self.classes, self.rule_out, self.skip, self.undo, self.train):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for button in (*self.classes, self.rule_out):
            button.setCheckable(True)
        (policy := self.train.sizePolicy()).setRetainSizeWhenHidden(True)
        self.train.setSizePolicy(policy)
        self._keys = QGridLayout()
        for key, button in enumerate(self.classes):
            self._keys.addWidget(button, 0, key)
        first = hbox(self.target, self._keys, STRETCH, vbox(self.other, self.rule_out), spacing=4)
        second = hbox(self.left, 8, (self.note, 1), self.skip, self.undo, self.train, spacing=4)
        vbox((self.case, 1), first, second, on=self, margins=(10, 8, 8, 4), spacing=6)
        self.target.activated.connect(self._take_target)
        self.other.activated.connect(self._take_other)
        self.note.textEdited.connect(self._keep_note)
        self.note.editingFinished.connect(self._end_note)
        self.note.returnPressed.connect(view.setFocus)
        view.installEventFilter(self)
        self.hide()

    def follow(self, queue: ReviewQueue | None) -> None:
        """Catch up with a change of the rows shown, of the selected one, or of the decisions."""
        earlier, self._queue = self._queue, queue
        if queue is None or self.isHidden():
            self.case.forget()
        if queue is None:
            return
        if earlier is None or earlier.review.table is not queue.review.table:
            self._steps, self._row = [], None
        if self.target.offer(queue.targets):
            self._steps = []
        if (row := self._view.row) != self._row and row is not None:
            self.target.setCurrentIndex(next(iter(queue.open_targets(row)), 0))
            self.rule_out.setChecked(False)
        self._row = row
        if not self.isHidden():
            self._show(queue)

    def start(self) -> None:
        """Go to the first row that waits."""
        if self._queue and (place := self._queue.next_place(0)) is not None:
            self._view.go_to(place)
        self._view.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or self.isHidden():
            return False
        assert isinstance(event, QKeyEvent)
        text = event.text().lower()
        if event.matches(QKeySequence.StandardKey.Undo) or event.key() == Qt.Key.Key_Backspace:
            self._undo()
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        elif len(text) == 1 and text in _KEYS:
            # A key that is held down must not decide rows unseen.
            if not event.isAutoRepeat():
                self._press(_KEYS.index(text))
        elif text == " ":
            self._skip()
        elif text == "x" and self.rule_out.isVisible():
            self.rule_out.toggle()
        elif text == "n":
            self.note.setFocus()
        elif event.key() == Qt.Key.Key_Delete and self._queue:
            self._record(dict.fromkeys(self._queue.targets, ""))
        elif event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            return False
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._queue:
            self._show(self._queue)

    def _show(self, queue: ReviewQueue) -> None:
        left, row, forecasts = int(queue.waiting().sum()), self._row, queue.predictions.forecasts
        self.left.setText(f"{left:,} of {len(queue.rows):,} left")
        forecast = forecasts[self.target.currentIndex()]
        settings, disputing = self._analysis.shown_settings, queue.title == SUSPECTS
        self.case.show_row(queue.review.table, forecast, row, settings, disputing)
        labels, many = forecast.classes, len(forecast.classes) > len(_KEYS)
        self._keyed = list(labels)
        if many:
            likeliest = np.argsort(-forecast.probabilities[row or 0], kind="stable")[:_LIKELIEST]
            # A suspect label needs a key too, with which to confirm it.
            if disputing and (truth := forecast.truth[row or 0]) in range(len(labels)):
                likeliest = pd.unique(np.append(likeliest, truth))
            self._keyed = [labels[c] for c in likeliest]
            self.other.offer(["Another class…", *labels])
        self.target.setVisible(len(forecasts) > 1)
        self.other.setVisible(many)
        self.rule_out.setVisible(len(labels) > 2)
        decision = "" if row is None else queue.review.decision(row, forecast.target.name)
        self._name_buttons({*compress(labels, named_classes([decision], labels)[0])})
        if (note := "" if row is None else queue.review.note(row)) != self.note.text().strip():
            self.note.setText(note)
        for control in (*self.classes, self.other, self.rule_out, self.note, self.skip):
            control.setEnabled(row is not None)
        self.undo.setEnabled(bool(self._steps))
        decided = list(queue.review.verdicts)
        teaches = any((each.truth[decided] == MISSING).any() for each in forecasts)
        teaches |= any(each.disputed for each in queue.review.verdicts.values())
        self.train.setVisible(teaches and self._analysis.dataset is not None)
        self.train.setEnabled(not self._analysis.training)

    def _name_buttons(self, decided: set[str]) -> None:
        """Put the classes on the buttons, in two lines if one would cut their names short."""
        beside = self.rule_out if self.other.isHidden() else self.other
        shown = (each for each in (self.target, beside) if not each.isHidden())
        lists = sum((each.minimumWidth() or each.sizeHint().width()) + 4 for each in shown)
        room, metrics = self.width() - 18 - lists, self.fontMetrics()
        texts = [f"{key}  {label}" for key, label in enumerate(self._keyed, 1)]
        needed = sum(metrics.horizontalAdvance(text) + _BUTTON_PADDING for text in texts)
        fits = needed <= room and self.other.isHidden()
        across = len(texts) if fits else (len(texts) + 1) // 2
        share = room if fits else max(room // across - _BUTTON_PADDING, 30)
        for key, (label, button) in enumerate(zip(self._keyed, self.classes, strict=False)):
            text = metrics.elidedText(texts[key], Qt.TextElideMode.ElideMiddle, share)
            button.setText(text.replace("&", "&&"))
            button.setToolTip(tooltip(f"Press {key + 1} to decide for {label}."))
            button.setChecked(label in decided)
            self._keys.removeWidget(button)
            self._keys.addWidget(button, *divmod(key, across))
        for key, button in enumerate(self.classes):
            button.setVisible(key < len(self._keyed))

    def _press(self, key: int) -> None:
        if key < len(self._keyed):
            self._decide(self._keyed[key])

    def _take_other(self, place: int) -> None:
        self.other.setCurrentIndex(0)
        if place:
            self._decide(self.other.itemText(place))

    def _take_target(self) -> None:
        self.follow(self._queue)
        self._view.setFocus()

    def _decide(self, label: str) -> None:
        self._view.setFocus()
        if (queue := self._queue) is None or (row := self._row) is None:
            return
        target, left = queue.predictions.forecasts[self.target.currentIndex()].target, 1
        if self.rule_out.isChecked() and self.rule_out.isVisible():
            members = queue.review.verdict(row).classes_left(target.name, target.levels)
            members[target.levels.index(label)] = False
            left = int(members.sum())
            label = (
                set_label(members, target.levels) if left > 1 else target.levels[members.argmax()]
            )
        self.rule_out.setChecked(False)
        self._record({target.name: label})
        # While several classes are left, the row stays, so that another can be ruled out.
        if self._queue and left == 1:
            if others := self._queue.open_targets(row):
                self.target.setCurrentIndex(others[0])
                self._show(self._queue)
            else:
                self._move_on()

    def _skip(self) -> None:
        self._view.setFocus()
        self._record({})
        self._move_on()

    def _move_on(self) -> None:
        start = self._view.currentIndex().row() + 1
        if self._queue and (place := self._queue.next_place(start)) is not None:
            self._view.go_to(place)

    def _keep_note(self, text: str) -> None:
        """Keep a note as it is typed, so that a draft has it too. Undo takes all of it back."""
        if self._queue and self._row is not None:
            if self._noting != self._row:
                self._record({})
            self._noting = self._row
            self.recorded.emit(self._queue.review.noted(self._row, text))

    def _end_note(self) -> None:
        self._noting = None

    def _record(self, classes: dict[str, str]) -> None:
        if (queue := self._queue) is None or (row := self._row) is None:
            return
        review = queue.review
        self._steps.append(review.verdict(row))
        if classes:
            record = review.corrected if queue.title == SUSPECTS else review.decided
            self.recorded.emit(record(row, classes))
        self.undo.setEnabled(True)

    def _undo(self) -> None:
        self._view.setFocus()
        if self._queue and self._steps:
            earlier, self._row = self._steps.pop(), None
            self.recorded.emit(self._queue.review.with_verdict(earlier))
            self.row_wanted.emit(earlier.row)

    def _train(self) -> None:
        self._view.setFocus()
        self._analysis.train_with_decisions(True)
