"""An analysis with its page, joined to the window's commands. Importing this loads the engine."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow

from credal_engine.analysis.explaining.reasons import Reasons
from credal_engine.core.errors import InputError
from credal_engine.data.steps import JoinWanted, step_tables
from credal_engine.data.table import Table
from credal_engine.data.text import counted
from credal_engine.output.export import Extract
from credal_engine.output.reproducing import as_command, as_python
from credal_engine.output.shell import USUAL_SHELL
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX
from credal_engine.samples import SAMPLES
from credal_gui.panels.data.reading import ReadFailureBanner
from credal_gui.panels.data.step_dialogs import ask_to_join_again
from credal_gui.panels.export_dialog import ExportDialog
from credal_gui.panels.label_next import LabelNextDialog
from credal_gui.state.analysis import Analysis
from credal_gui.state.autosave import Autosave, Draft
from credal_gui.state.desk import SUSPECTS
from credal_gui.state.files import Files
from credal_gui.state.findings import Findings
from credal_gui.state.projects import Projects
from credal_gui.state.warming import Warmer
from credal_gui.tasks import Activity
from credal_gui.widgets.file_dialog import (
    EXPORTS,
    MODELS,
    REPORTS,
    TABLES,
    ask_to_open,
    ask_to_save,
    inputs_of,
)
from credal_gui.window.commands import Commands
from credal_gui.window.keeping import Keeper
from credal_gui.window.preferences import Preferences
from credal_gui.window.workspace import Workspace

_COMPANIONS = {sample.path: sample.to_predict for sample in SAMPLES}


class Workbench(QObject):
    """The workbench emits `moved_on` when the user has made the last error old news."""

    described = Signal(str)
    moved_on = Signal()

    def __init__(
        self,
        window: QMainWindow,
        commands: Commands,
        preferences: Preferences,
        activity: Activity,
        warmer: Warmer,
        tries_better_model: bool,
        pause: Callable[[], None],
    ) -> None:
        super().__init__(window)
        self._window, self._commands, self._preferences = window, commands, preferences
        self.analysis = Analysis(activity, warmer.wait_for_kernels, self)
        self.files = Files(self.analysis)
        self.findings = Findings(self.analysis, tries_better_model)
        self.findings.file_reread.connect(self.files.predict)
        self.page = Workspace(self.analysis, self.findings, window.centralWidget(), pause)
        self.page.restore_layout(preferences)
        self.projects = Projects(
            self.analysis, self.files, self.page.network.document, self.page.place
        )
        self.projects.resumed.connect(self.page.go_back_to)
        self.keeper = Keeper(window, self.analysis, self.projects, preferences)
        self.findings.dismissal_wanted.connect(self.keeper.ask_to_dismiss)
        self.autosave = Autosave(self.projects, preferences.drafts)
        self.autosave.problem.connect(partial(self.findings.remark, kind="draft"))
        self.files.opened.connect(self.autosave.discard)
        self.analysis.desk.changed.connect(self._enable_commands)
        self.read_failure = ReadFailureBanner()
        self.projects.remarked.connect(self.findings.remark)
        self.projects.saved.connect(lambda path: inputs_of(window).add(path))
        self.projects.changed.connect(self._enable_commands)
        self.page.network.document.changed.connect(self._show_modified)
        self._inputs: tuple[object, ...] = ()
        self.files.read_failed.connect(self.read_failure.show_failure)
        self.files.join_wanted.connect(self._ask_to_join)
        self.files.opened.connect(self._after_opening)
        self.moved_on.connect(self.read_failure.hide)
        self.analysis.changed.connect(self._refresh)
        activity.busy_changed.connect(self._enable_commands)
        self._connect_commands()

    def open(self, path: Path, targets: Sequence[str] = ()) -> None:
        def read() -> None:
            self.moved_on.emit()
            if path.suffix.lower() == PROJECT_SUFFIX:
                self.projects.open(path)
            else:
                self.files.open(path, targets)

        self.keeper.before_leaving(read)

    def recover(self, draft: Draft, then: Callable[[], None]) -> None:
        self.keeper.before_leaving(lambda: self.autosave.recover(draft, then))

    def _connect_commands(self) -> None:
        commands, page = self._commands, self.page
        commands.train.triggered.connect(self.analysis.train)
        commands.predict.triggered.connect(self._ask_to_predict)
        page.predictions.predict_requested.connect(self._ask_to_predict)
        commands.outcomes.triggered.connect(self._ask_for_outcomes)
        commands.append.triggered.connect(self._append_file)
        commands.export.triggered.connect(lambda: self._ask_to_export(Extract()))
        commands.export_undecided.triggered.connect(
            lambda: self._ask_to_export(Extract("undecided", reasons=Reasons()))
        )
        commands.export_some.triggered.connect(self._ask_what_to_export)
        commands.reload.triggered.connect(self.files.reload)
        commands.review.triggered.connect(lambda: page.review())
        commands.use_decisions.triggered.connect(self.analysis.train_with_decisions)
        commands.save_model.triggered.connect(self._ask_to_save_model)
        commands.save.triggered.connect(lambda: self.keeper.save())
        commands.save_as.triggered.connect(lambda: self.keeper.save_as())
        commands.embed.triggered.connect(self.projects.embed)
        command = "a command for PowerShell" if USUAL_SHELL == "powershell" else "a command"
        commands.copy_command.triggered.connect(lambda: self._copy(as_command, command))
        commands.copy_for_cmd.triggered.connect(
            lambda: self._copy(partial(as_command, shell="cmd"), "a command")
        )
        commands.copy_python.triggered.connect(lambda: self._copy(as_python, "Python"))
        commands.label_next.triggered.connect(self._suggest_labels)
        commands.suspects.triggered.connect(page.review_suspects)
        commands.load_decisions.triggered.connect(self._ask_for_decisions)
        commands.report.triggered.connect(self._ask_to_report)
        commands.find.triggered.connect(page.search)
        commands.type_caution.triggered.connect(page.caution.type_caution)
        self._tab_actions = [commands.add_tab() for _ in range(page.tabs.count())]
        for place, action in enumerate(self._tab_actions):
            action.triggered.connect(lambda _=False, place=place: page.tabs.setCurrentIndex(place))
        self._enable_commands()

    def _then(self, act: Callable[[Path], None]) -> Callable[[Path], None]:
        def use(path: Path) -> None:
            if path not in _COMPANIONS.values():
                self._preferences.keep("folder", str(path.parent))
            self.moved_on.emit()
            act(path)

        return use

    def _ask_to_predict(self) -> None:
        dataset = self.analysis.dataset
        source = dataset.table.source if dataset is not None else None
        start = (source and _COMPANIONS.get(source)) or self._preferences.folder
        then = self._then(self.files.predict)
        ask_to_open(self._window, "Predict a file", [TABLES], start, then)

    def _ask_to_join(self, wanted: JoinWanted) -> None:
        def predict(joined: Table) -> None:
            assert joined.source is not None
            self.files.predict(joined.source, joined.options, joined.steps)

        ask_to_join_again(self._window, wanted, predict)

    def _ask_for_decisions(self) -> None:
        if model := self.page.predictions.table.view.predictions:
            then = self._then(partial(self.files.load_decisions, model.sheet.review))
            ask_to_open(self._window, "Load decisions", [TABLES], self._preferences.folder, then)

    def _ask_for_outcomes(self) -> None:
        then = self._then(self.files.add_outcomes)
        ask_to_open(self._window, "Add outcomes", [TABLES], self._preferences.folder, then)

    def _append_file(self) -> None:
        if (results := self.analysis.results) and results.file is not None:
            self.analysis.data.append(results.file)

    def _ask_what_to_export(self) -> None:
        if model := self.page.predictions.table.view.predictions:
            sheet, settings = model.sheet, self.analysis.shown_settings
            dialog = ExportDialog(
                sheet.predictions, settings, model.listed, sheet.review, self._window
            )
            dialog.accepted.connect(lambda: self._ask_to_export(dialog.extract()))
            dialog.open()

    def _ask_to_export(self, extract: Extract) -> None:
        if (model := self.page.predictions.table.view.predictions) is None:
            return
        review, table = model.sheet.review, model.sheet.table
        extract = replace(
            extract, ids=review.ids, review=review if review.everything else extract.review
        )
        if extract.rows is not None and self.page.predictions.table.list_title == SUSPECTS:
            extract = replace(extract, disputing=True)

        def write(path: Path) -> None:
            if self.analysis.predictions and self.analysis.predictions.table is table:
                self.files.export(path, extract)
            else:
                self.analysis.activity.failed.emit("The rows have changed; export them again.")

        stem = self._preferences.folder / f"{Path(table.name).stem}-{extract.only or 'predictions'}"
        # What goes to a person is a workbook, unless they say otherwise.
        kinds = sorted(EXPORTS, key=lambda kind: not (extract.reasons and "xlsx" in kind))
        ask_to_save(self._window, "Export the predictions", kinds, stem, self._then(write))

    def _ask_to_save_model(self) -> None:
        if results := self.analysis.results:
            stem = self._preferences.folder / Path(results.predictor.trained_on).stem
            then = self._then(self.files.save_model)
            ask_to_save(self._window, "Save the model", [MODELS], stem, then)

    def _ask_to_report(self) -> None:
        if results := self.analysis.results:
            stem = self._preferences.folder / f"{Path(results.predictor.trained_on).stem}-report"
            positions = self.page.network.document.state.positions
            then = self._then(lambda path: self.files.report(path, positions, self.findings.offer))
            ask_to_save(self._window, "Write a report", [REPORTS], stem, then)

    def _suggest_labels(self) -> None:
        if predictions := self.analysis.predictions:
            for earlier in self._window.findChildren(LabelNextDialog):
                earlier.reject()
            dialog = LabelNextDialog(
                predictions, self.analysis.shown_settings, self._window, self.files.export_queue
            )
            dialog.review_wanted.connect(self.page.review)
            dialog.row_chosen.connect(self.page.show_row)
            # Its row numbers mean nothing in other predictions.
            self.page.predictions_replaced.connect(dialog.reject)
            dialog.finished.connect(dialog.deleteLater)
            dialog.show()

    def _after_opening(self, path: Path) -> None:
        if path not in _COMPANIONS:
            self._preferences.add_recent(path)
        self.findings.forget()
        self.page.show_first_tab()
        self._protect_inputs(path)

    def _protect_inputs(self, opened: Path) -> None:
        """Keep the opened file and a project's tables from being saved over."""
        inputs = inputs_of(self._window)
        inputs.clear()
        inputs.add(opened)
        analysis, runs = self.analysis, self.analysis.history.runs
        datasets = (analysis.dataset, *(run.dataset for run in runs))
        tables = [each.table for each in datasets if each is not None]
        tests = [plan.test for plan in (analysis.plan, *(run.plan for run in runs))]
        tables += analysis.desk.files
        tables += [part for each in tables for part in step_tables(each)]
        inputs.update(each.source for each in (*tables, *tests) if each is not None and each.source)

    def _refresh(self) -> None:
        analysis = self.analysis
        if (inputs := (id(analysis.settings), id(analysis.dataset))) != self._inputs:
            self._inputs = inputs
            self.moved_on.emit()
        self._enable_commands()
        self.described.emit(_description(analysis))

    def _enable_commands(self) -> None:
        analysis, commands = self.analysis, self._commands
        has_table, free = analysis.dataset is not None, not self.files.busy
        is_open = has_table or analysis.results is not None
        commands.train.setEnabled(has_table and not analysis.training)
        commands.predict.setEnabled(free and analysis.results is not None and not analysis.training)
        file = results.predicted if (results := analysis.results) and results.shows_file else None
        commands.outcomes.setEnabled(commands.predict.isEnabled() and file is not None)
        commands.append.setEnabled(has_table and bool(file and file.rows.has_label.any()))
        commands.save_model.setEnabled(free and analysis.results is not None)
        for action in (*commands.exports, commands.load_decisions):
            action.setEnabled(free and analysis.predictions is not None)
        commands.reload.setEnabled(free and self.projects.can_save and not analysis.data.busy)
        commands.review.setEnabled(analysis.predictions is not None)
        desk = analysis.desk
        commands.use_decisions.setEnabled(has_table and (desk.trains or desk.has_decisions))
        commands.use_decisions.setChecked(desk.trains)
        commands.label_next.setEnabled(analysis.predictions is not None)
        model = self.page.predictions.table.view.predictions
        commands.suspects.setEnabled(model is not None and model.sheet.has_truth)
        commands.report.setEnabled(free and analysis.current_run is not None)
        commands.find.setEnabled(analysis.predictions is not None)
        commands.type_caution.setEnabled(is_open and analysis.shown_settings.caution is not None)
        for action in (commands.save, commands.save_as, commands.embed):
            action.setEnabled(self.projects.can_save and not self.projects.saving)
        commands.embed.setChecked(self.projects.embeds)
        for action in (commands.copy_command, commands.copy_for_cmd, commands.copy_python):
            action.setEnabled(has_table)
        self._number_tabs(is_open)
        self._show_modified()

    def _number_tabs(self, is_open: bool) -> None:
        tabs = self.page.tabs
        titles = [tabs.tabText(n) * (is_open and tabs.isTabVisible(n)) for n in range(tabs.count())]
        if titles == [action.text() for action in self._tab_actions]:
            return
        for place, (action, title) in enumerate(zip(self._tab_actions, titles, strict=True)):
            action.setText(title)
            action.setVisible(bool(title))
            action.setShortcut(f"Ctrl+{sum(map(bool, titles[: place + 1]))}" if title else "")

    def _show_modified(self) -> None:
        if "[*]" in self._window.windowTitle():
            self._window.setWindowModified(self.projects.modified)

    def _copy(self, write: Callable[..., str], what: str) -> None:
        try:
            text = self.files.recipe(write)
        except InputError as error:
            self.analysis.activity.failed.emit(str(error))
            return
        QGuiApplication.clipboard().setText(text)
        self.analysis.noted.emit(f"Copied the analysis as {what}")


def _description(analysis: Analysis) -> str:
    if predictions := analysis.predictions:
        facts = [predictions.description, counted(len(predictions.table), "row")]
        scored = analysis.outcome.measures["rows"] if analysis.outcome else 0
        if scored and scored < len(predictions.table):
            facts.append(f"figures from {scored:,} of them")
        if expected := analysis.outcome and analysis.outcome.measures.get("expected_accuracy"):
            facts.append(f"expected accuracy {expected:.1%}")
        return " · ".join([*facts, *(["out of date"] if analysis.stale else [])])
    if (dataset := analysis.dataset) is not None:
        size = f"{counted(len(dataset), 'row')} · {counted(len(dataset.columns), 'column')}"
        return f"{dataset.table.name} · {size}"
    if results := analysis.results:
        rows = counted(results.predictor.training_rows, "row")
        return f"A saved model, trained on {rows} of {results.predictor.trained_on}"
    return ""
