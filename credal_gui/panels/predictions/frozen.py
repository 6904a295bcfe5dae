"""The titles of the columns that stay in place while the table scrolls sideways."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableView

_MOST_OF_THE_WIDTH = 0.6


class FrozenHeader(QHeaderView):
    """Lies over the start of the view's own header, and passes its clicks on."""

    def __init__(self, view: QTableView) -> None:
        super().__init__(Qt.Orientation.Horizontal, view)
        self._view, self._under = view, view.horizontalHeader()
        self.wanted = 0
        """How many columns should stay. Fewer do if they would leave too little room."""
        self.setDefaultAlignment(self._under.defaultAlignment())
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setSectionsClickable(True)
        self.setSortIndicatorShown(True)
        self.sectionClicked.connect(self._under.sectionClicked)
        self._under.sortIndicatorChanged.connect(self.setSortIndicator)
        self._under.sectionResized.connect(self.follow)
        self._under.geometriesChanged.connect(self.follow)
        self.hide()

    def extent(self) -> tuple[int, int]:
        """How many columns stay, and their width."""
        count = width = 0
        room = _MOST_OF_THE_WIDTH * self._view.viewport().width()
        while count < self.wanted and width + self._under.sectionSize(count) <= room:
            count, width = count + 1, width + self._under.sectionSize(count)
        return count, width

    def follow(self) -> None:
        count, width = self.extent()
        self.setVisible(bool(count and self._under.offset()))
        if not self.isHidden():
            if self.model() is not self._view.model():
                self.setModel(self._view.model())
            for place in range(count):
                self.resizeSection(place, self._under.sectionSize(place))
            self.setSortIndicator(
                self._under.sortIndicatorSection(), self._under.sortIndicatorOrder()
            )
            self.setGeometry(self._under.x(), self._under.y(), width, self._under.height())
            self.raise_()
