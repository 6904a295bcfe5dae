"""A node's table as a list: a heading for each configuration of its parents, then its levels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont

from credal_engine.data.text import count_text, counted
from credal_engine.models.families.network.node_table import THIN_COUNT, NodeTable, table_estimator
from credal_engine.models.settings.values import Settings
from credal_gui.widgets.grid import ROOT, HeadedModel, Index
from credal_gui.widgets.text import tooltip
from credal_gui.widgets.theme import theme

_ROLE = Qt.ItemDataRole
_COLUMNS = {
    "Value": "A value of this column.",
    "Rows": f"Training rows with these values. Fewer than {THIN_COUNT} are little to go by.",
    "Estimate": "The probability of this value, among the rows of the heading above it.",
    "Range": "The lowest and highest probability that the present caution allows.",
}


class NodeTableModel(HeadedModel):
    headings = tuple(_COLUMNS.items())

    def __init__(
        self,
        table: NodeTable,
        levels: Mapping[str, Sequence[str]],
        settings: Settings,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.table, self._levels = table, levels
        self._block = table.counts.shape[1] + 1
        self._settings: Settings | None = None
        self.estimate(settings)

    def estimate(self, settings: Settings) -> None:
        if settings is self._settings:
            return
        self._settings = settings
        estimator, caution = table_estimator(settings)
        self._estimates = estimator.cell_estimates(self.table.counts)
        self.intervals = estimator.cell_intervals(self.table.counts, caution)
        self.dataChanged.emit(self.index(0, 2), self.index(self.rowCount() - 1, 3))

    def heading_rows(self) -> range:
        return range(0, self.rowCount(), self._block)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.counts) * self._block

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _ROLE.TextAlignmentRole:
            return _alignment(section)
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        group, place = divmod(index.row(), self._block)
        column = index.column()
        if role == _ROLE.EditRole and place and column == 1:
            return self.table.counts[group, place - 1].item()
        if role in (_ROLE.DisplayRole, _ROLE.EditRole):
            return self._cell(group, place - 1, column) if place else self._heading(group, column)
        if role == _ROLE.ToolTipRole and column == 0:
            return tooltip(self.data(index, _ROLE.DisplayRole))
        if role == _ROLE.TextAlignmentRole:
            return _alignment(column)
        if place == 0 and role == _ROLE.FontRole:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        if place == 0 and role == _ROLE.BackgroundRole:
            return QColor(theme.colors.window)
        if place and column == 1 and role == _ROLE.ForegroundRole:
            count = self.table.counts[group, place - 1]
            if count < THIN_COUNT:
                return QColor(theme.colors.warning if count else theme.colors.danger)
        return None

    def _heading(self, group: int, column: int) -> str:
        if column:
            return ""
        codes = zip(self.table.parents, self.table.configurations[group], strict=True)
        given = " · ".join(self._levels[parent][code] for parent, code in codes)
        return f"{given or 'All'}  ({counted(self.table.counts[group].sum(), 'row')})"

    def _cell(self, group: int, level: int, column: int) -> str:
        if column == 0:
            return self._levels[self.table.node][level]
        if column == 1:
            text = count_text(count := self.table.counts[group, level])
            return "empty" if count == 0 else f"thin {text}" if count < THIN_COUNT else text
        if column == 2:
            estimate = self._estimates[group, level]
            return "–" if np.isnan(estimate) else f"{estimate:.3f}"
        return "–".join(f"{bound[group, level]:.3f}" for bound in self.intervals or ())


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
