"""The offer of work that a crash left unsaved."""

import time
from pathlib import Path

from PySide6.QtCore import Signal

from credal_gui.state.drafts import Draft
from credal_gui.widgets.banner import Banner
from credal_gui.widgets.buttons import push_button


class RecoveryBanner(Banner):
    chosen = Signal(object)

    def __init__(self, root: Path) -> None:
        super().__init__("warning", "Recover")
        self._root = root
        self.discard = push_button("Discard", self._discard)
        self.line.addWidget(self.discard)
        self.acted.connect(lambda: self.chosen.emit(self._draft))
        self.offer_next()

    def offer_next(self) -> None:
        self._draft = Draft.abandoned(self._root)
        if self._draft and (project := self._draft.project):
            when = time.strftime("%d %B at %H:%M", time.localtime(project.stat().st_mtime))
            self.say(f"Your work on {project.stem} was never saved, but was kept on {when}.")
        else:
            self.say("")

    def leave(self) -> None:
        """Work that was neither recovered nor discarded is offered again next time."""
        if self._draft:
            self._draft.release()

    def _discard(self) -> None:
        if self._draft:
            self._draft.discard()
        self.offer_next()
