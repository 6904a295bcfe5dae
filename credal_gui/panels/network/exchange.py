"""Graph files and pictures, in and out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from credal_engine.analysis.explaining.model_graph import export_network
from credal_engine.core.errors import InputError
from credal_engine.data.text import counted
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.files import read_graph
from credal_gui.panels.network.editor import GraphEditor
from credal_gui.panels.network.figure import Figure, Marks, paint_figure
from credal_gui.plots.canvas import save_picture
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.file_dialog import ask_to_open, ask_to_save

FORMATS = {
    ".csv": "Arcs (CSV)",
    ".bif": "Network with tables (BIF)",
    ".xmlbif": "Network with tables (XMLBIF)",
    ".dot": "Graphviz (DOT)",
    ".png": "Picture (PNG)",
    ".svg": "Picture (SVG)",
}
_READABLE = "Graph files (*.csv *.tsv *.txt *.bif *.xml *.bifxml *.xmlbif)"
_PICTURE_MARGIN, _LONGEST_SIDE = 16, 2400


class Exchange(QObject):
    def __init__(self, editor: GraphEditor, runner: TaskRunner) -> None:
        super().__init__(editor)
        self._editor, self._runner = editor, runner

    def ask_import(self) -> None:
        window = self._editor.canvas.window()
        ask_to_open(window, "Import a graph", [_READABLE], self._folder(), self.import_graph)

    def ask_export(self, suffix: str) -> None:
        window, kind = self._editor.canvas.window(), f"{FORMATS[suffix]} (*{suffix})"
        ask_to_save(window, "Export the graph", [kind], self._folder() / "network", self.export)

    def _folder(self) -> Path:
        dataset = self._editor.document.dataset
        source = dataset.table.source if dataset else None
        return source.parent if source else Path.home()

    def import_graph(self, path: Path) -> None:
        nodes = self._editor.drawing.dag.nodes

        def adopt(dag: Dag) -> None:
            if self._editor.replace_graph(dag):
                self._editor.status.say(
                    f"Imported {counted(len(dag.arcs), 'arc')} from {path.name}."
                )

        self._runner.start(lambda _: read_graph(path, nodes).over(nodes), adopt)

    def export(self, path: Path) -> None:
        editor, document = self._editor, self._editor.document
        write = partial(
            export_network, document.dataset, document.settings, editor.drawing.dag, path
        )
        if path.suffix.lower() not in (".png", ".svg"):
            self._runner.start(write, lambda _: editor.status.say(f"Saved {path.name}."))
            return
        try:
            save_picture(_Picture(editor.canvas.figure), path)
        except InputError as error:
            editor.status.refuse(str(error))
        else:
            editor.status.say(f"Saved {path.name}.")


class _Picture(QWidget):
    """A picture shows the whole figure with nothing selected, whatever the zoom of the canvas."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self._figure, self._bounds = figure, figure.bounds(_PICTURE_MARGIN)
        self._scale = min(_LONGEST_SIDE / max(self._bounds.width(), self._bounds.height()), 1.0)
        self.resize((self._bounds.size() * self._scale).toSize())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.scale(self._scale, self._scale)
            painter.translate(-self._bounds.topLeft())
            paint_figure(painter, self._figure, Marks())
