"""The status bar: what is shown, what is being done, and a way to stop it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from credal_gui.state.activity import Activity
from credal_gui.widgets.buttons import tool_button
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.layout import hbox, holder
from credal_gui.widgets.text import plain_label

_QUIET_MILLISECONDS = 200
_NOTE_MILLISECONDS = 8000


class StatusBar(QStatusBar):
    def __init__(self, activity: Activity) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self._activity = activity
        self.description = ElidedLabel(role="muted")
        self.note, self.phrase = plain_label(), plain_label()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(160)
        self.cancel = tool_button("Cancel", activity.cancel, "Stop this work (Ctrl+.)")
        self._work = holder(hbox(self.phrase, self.progress, self.cancel, margins=0))
        self._lay_out()
        # Work that ends at once should not make the bar flicker.
        self._delay = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._delay.timeout.connect(self._work.show)
        self._fading = QTimer(self, singleShot=True, interval=_NOTE_MILLISECONDS)
        self._fading.timeout.connect(self.note.clear)
        activity.changed.connect(self._follow)
        activity.progressed.connect(self._show_progress)
        self._follow()

    def describe(self, text: str) -> None:
        if text != self.description.text():
            self.description.setText(text)

    def show_note(self, text: str) -> None:
        self.note.setText(text)
        self._fading.start()

    def _lay_out(self) -> None:
        self.setContentsMargins(8, 0, 8, 0)
        self.description.setFixedHeight(self._work.sizeHint().height())
        self.addWidget(self.description, 1)
        self.addPermanentWidget(self.note)
        self.addPermanentWidget(self._work)

    def _follow(self) -> None:
        if not self._activity.busy:
            self._delay.stop()
            self._work.hide()
            self._show_progress(0, "Working")
        elif self._work.isHidden() and not self._delay.isActive():
            self._delay.start()

    def _show_progress(self, share: float, phrase: str) -> None:
        # An empty range makes the bar move by itself.
        self.progress.setRange(0, 100 if share or not self._activity.busy else 0)
        self.progress.setValue(round(100 * share))
        if phrase:
            self.phrase.setText(f"{phrase}…")
