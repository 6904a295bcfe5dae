"""Why a table did not open, with the overrides that may get it read."""

from credal_engine.data.table import GUESS, ReadOptions
from credal_gui.panels.data.reading import ReadingOptions
from credal_gui.state.opening import ReadFailure
from credal_gui.widgets.banner import Banner
from credal_gui.widgets.buttons import push_button
from credal_gui.widgets.layout import hbox


class ReadFailureBanner(Banner):
    def __init__(self) -> None:
        super().__init__("error")
        self._failure: ReadFailure | None = None
        self._chosen = GUESS
        self.options = ReadingOptions()
        self.options.changed.connect(self._choose)
        self.retry = push_button("Try again", self._try_again)
        self.column.addLayout(hbox((self.options, 1), self.retry, margins=(0, 0, 8, 8)))

    def show_failure(self, failure: ReadFailure) -> None:
        self._failure, self._chosen = failure, failure.options
        self.options.show_options(failure.options, None)
        self.say(failure.message)

    def _choose(self, options: ReadOptions) -> None:
        self._chosen = options

    def _try_again(self) -> None:
        if self._failure:
            self.hide()
            self._failure.retry(self._chosen)
