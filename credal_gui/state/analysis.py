"""The open analysis: data, settings and results, and what each change makes necessary."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from credal_engine.analysis.evaluation.provisional import Provisional
from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.columns.column import Column
from credal_engine.data.dataset import Dataset
from credal_engine.data.table import Table
from credal_engine.data.text import counted, listed
from credal_engine.models.options.setting import Stage
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.tuning import CHOOSING
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import with_choice
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor, fitted_to
from credal_engine.predicting.training.adapting import (
    adapted_to_dataset,
    adapted_to_model,
)
from credal_engine.predicting.training.own_decisions import with_decisions
from credal_engine.predicting.training.plan import Plan
from credal_gui.state.data import DataEditor
from credal_gui.state.deciding import Decider, Outcome
from credal_gui.state.desk import Desk
from credal_gui.state.results import History, Results
from credal_gui.tasks import Activity

QUICK_TRAINING_SECONDS = 1.0


class Analysis(QObject):
    """The analysis has the form's `settings`, and the `shown_settings` that made its results.

    `changed` follows any change. `arrived` follows it when results that the user asked for come.
    """

    changed = Signal()
    arrived = Signal()
    noted = Signal(str)
    remarked = Signal(str)
    """This carries a remark that must not pass unseen."""

    def __init__(
        self,
        activity: Activity,
        wait_for_kernels: Callable[[Job], None] = lambda job: None,
        parent: QObject | None = None,
    ) -> None:
        super().__init__(parent)
        self.activity, self.wait_for_kernels = activity, wait_for_kernels
        self.settings = Settings()
        self.results: Results | None = None
        self.provisional: Provisional | None = None
        """These are the figures so far, while a slow training goes on."""
        self.history = History()
        self._plan = Plan()
        self.data = DataEditor(activity, self)
        self.data.remarked.connect(self.remarked)
        self.desk = Desk(self)
        self._predictor = activity.new_runner()
        self._reloading = False
        self._decider = Decider(activity, self)
        self._trainer = activity.new_runner()
        self._reestimator = activity.new_runner()
        self._reestimating_with = self.settings
        self._targets: tuple[str, ...] = ()
        self.shelved: dict[tuple[str, ...], dict[str, Any]] = {}
        """For earlier targets, this holds the settings that were for them alone."""
        self._train_after_edits = False
        self.data.settled.connect(self._after_edits)
        self._decider.changed.connect(self.changed)
        self._trainer.busy_changed.connect(lambda _: self._show_provisional(None))
        self._reestimator.busy_changed.connect(self.changed)

    @property
    def dataset(self) -> Dataset | None:
        return self.data.dataset

    @property
    def plan(self) -> Plan:
        return self._settled(self._plan)

    @property
    def current_run(self) -> int | None:
        """Give the place in the history of the run that is shown."""
        return self.history.place(self.results) if self.results else None

    @property
    def predictions(self) -> Predictions | None:
        return self.results.shown if self.results else None

    @property
    def outcome(self) -> Outcome | None:
        """Give every row's set. It can lag behind the slider, or be absent, while a worker runs."""
        outcome = self._decider.outcome
        return outcome if outcome and outcome.predictions is self.predictions else None

    @property
    def shown_settings(self) -> Settings:
        return self.results.settings if self.results else self.settings

    @property
    def features(self) -> tuple[Column, ...]:
        if self.dataset is not None:
            return self.dataset.features
        return self.results.predictor.features if self.results else ()

    @property
    def targets(self) -> tuple[Column, ...]:
        if self.dataset is not None:
            return tuple(map(self.dataset.column, self.dataset.targets))
        return self.results.predictor.targets if self.results else ()

    @property
    def training(self) -> bool:
        return self._trainer.busy

    @property
    def stale(self) -> bool:
        """Say whether only training can bring the results shown up to the form."""
        if self.results is None or self._reestimator.busy:
            return False
        return self._to_redo is not None or not self.results.followed(self.plan)

    @property
    def predictor(self) -> Predictor | None:
        """Give the model that was opened, or that was trained on the columns as they are now."""
        results = self.results
        return results.predictor if results and results.learned_from(self.dataset) else None

    @property
    def _to_redo(self) -> Stage | None:
        if self.results is None or not self.results.learned_from(self.dataset):
            return "fit"
        return self.results.redo_for(self.settings)

    def begin_with(self, opened: Dataset | Predictor) -> None:
        """Start on a table or a saved model. Nothing carries over from the work before."""
        self.desk.start_over()
        if isinstance(opened, Predictor):
            self.begin_with_work(None, opened.settings, Plan(), (), Results(opened))
        else:
            settings = adapted_to_dataset(Settings(), opened, same_target=False)
            self.begin_with_work(opened, settings, Plan(), (), None)

    def begin_with_work(
        self,
        dataset: Dataset | None,
        settings: Settings,
        plan: Plan,
        runs: Sequence[Results],
        shown: Results | None,
    ) -> None:
        self.history, self.shelved = History(runs), {}
        self._resume(dataset, shown, settings, plan)

    def return_to(self, place: int) -> None:
        """Bring back the columns, settings, plan and results of a run in the history."""
        results, run = self.history.entries[place], self.history.runs[place]
        self.desk.trains = bool(run.dataset.decided)
        self._resume(run.dataset, results, run.settings, run.plan)

    def forget(self, place: int) -> None:
        """Remove a run. If it was the one shown, the latest of the others takes its place."""
        was_shown = place == self.current_run
        del self.history.entries[place]
        if was_shown and self.history.entries:
            self.return_to(-1)
        elif was_shown:
            self._resume(self.dataset, None, self.settings, self.plan)
        else:
            self.changed.emit()

    def mark_run(self, place: int, name: str, pinned: bool) -> None:
        self.history.mark(place, name=name, pinned=pinned)
        self.changed.emit()

    def change_plan(self, plan: Plan) -> None:
        self._take_plan(plan)
        self.changed.emit()

    def change(self, **changes: Any) -> None:
        """Change some settings. Where a goal needs a hold-out, a quick model trains by itself."""
        earlier = self.settings
        try:
            self.settings = self._adjusted(changes)
        except InputError as error:
            self.activity.failed.emit(in_form_words(str(error)))
        self._catch_up()
        if self.settings is earlier:
            return
        has_goal, own = self.settings.is_tuned, any(CATALOG[name].slider for name in changes)
        if earlier.is_tuned and not has_goal and not own and "tune" not in changes:
            self.noted.emit("The goal has ended, since it cannot be chosen with these settings.")
        choosing = any(name in CHOOSING or CATALOG[name].stage != "fit" for name in changes)
        trains = "calibrate_on" in changes or not self.plan.chooses_across_folds(self.settings)
        if has_goal and choosing and trains:
            self._train_if_quick()

    def refusal(self, name: str, value: Any) -> str | None:
        """Say why a setting cannot take this value, or give None."""
        try:
            self._adjusted({name: value})
        except InputError as error:
            return str(error)
        return None if self.dataset is None else self.settings.refusal(name, value)

    def edit_network(self, changes: dict[str, Any]) -> None:
        """Change the graph's settings, and train again if that is quick."""
        self.change(**changes)
        self._train_if_quick()

    def train(self) -> None:
        self._train_after_edits = self.data.busy
        if not self.data.busy:
            self._train(asked=True)

    def train_with_decisions(self, wanted: bool) -> None:
        """Train with or without the user's decisions, now and from now on."""
        self.desk.trains = wanted
        self.train()

    def reload(self) -> None:
        """Read the data again, and train again if that is quick."""
        self._reloading = self.dataset is not None
        self.data.reload()

    def predict(
        self, table: Table, show: bool = True, then: Callable[[], None] = lambda: None
    ) -> None:
        """Give the model a table that has been read."""
        if (results := self.results) is None:
            return

        def arrive(predicted: Results) -> None:
            if results.has_models_of(self.results):
                self.adopt(replace(predicted, shows_file=show), asked=False)
                then()
            else:
                self.predict(table, show, then)  # The model has been trained again meanwhile.

        if results.file is table:
            self.show_file(show)
            then()
        else:
            self._predictor.start(lambda job: results.with_file(table, job), arrive)

    def close_file(self, table: Table) -> None:
        """Close a predicted file, and drop the decisions on its rows."""
        self.desk.remove_file(table)
        self._reestimator.cancel()  # Its result would bring the file back.
        if self.results:
            self.results = replace(self.results, predicted=None, shows_file=False)
            if self.results.run is None and self.desk.files:
                self.predict(self.desk.files[-1])
        self._catch_up()

    def show_file(self, shows_file: bool) -> None:
        if self.results:
            self.results = replace(self.results, shows_file=shows_file)
            self._catch_up()

    def adopt(self, results: Results, asked: bool = True) -> None:
        """Take results from a worker, and bring them up to what has changed meanwhile."""
        self.results = results
        if results.file is not None:
            self.desk.add_file(results.file)  # Another model may have taken other steps on it.
        if dropped := self.history.add(results):
            remark = f"History was full, so its oldest unpinned runs made room: {listed(dropped)}."
            self.remarked.emit(f"{remark} Pin a run to keep it.")
        # The form may have moved on to another model or rule while this one trained.
        alike = results.settings.family is self.settings.family
        alike &= results.settings.caution is self.settings.caution
        if alike:
            self.settings = with_choice(self.settings, next(iter(results.predictor.choices), None))
        self._reestimator.cancel()
        self._catch_up()
        if asked:
            self.arrived.emit()

    def _adjusted(self, changes: dict[str, Any]) -> Settings:
        if self.dataset is None and self.results:
            settings = self.results.predictor.adjusted(**changes)
            if self.results.redo_for(settings) == "fit":
                raise InputError("this needs training, and a saved model comes without its table")
            return settings
        settings = self.settings.adjusted(**changes)
        return fitted_to(settings, [t.variable for t in self.targets]) if self.targets else settings

    def _resume(
        self, dataset: Dataset | None, results: Results | None, settings: Settings, plan: Plan
    ) -> None:
        self._trainer.cancel()
        self._predictor.cancel()
        self._reestimator.cancel()
        self.data.replace(dataset)
        self.results, self._train_after_edits = results, False
        self.settings, self._targets = settings, () if dataset is None else dataset.targets
        self._take_plan(plan)
        self._catch_up()

    def _settled(self, plan: Plan) -> Plan:
        return plan.settled(self.settings, self.dataset.training_size if self.dataset else 0)

    def _take_plan(self, plan: Plan) -> None:
        """Keep a plan. The default one stays open, so that it follows the model and the rows."""
        self._plan = Plan() if plan in (Plan(), self._settled(Plan())) else self._settled(plan)

    def _train_if_quick(self) -> None:
        if (last := self.results) is None or not (self.stale or self.training):
            return
        # The last training's time says nothing of another family or plan.
        alike = last.settings.family is self.settings.family and last.followed(self.plan)
        if alike and last.training_seconds < QUICK_TRAINING_SECONDS:
            self._train(asked=False)

    def _train(self, asked: bool) -> None:
        if (dataset := self.dataset) is None:
            return
        settings, plan, earlier = self.settings, self.plan, self.results
        file, showed_file = (earlier.file, earlier.shows_file) if earlier else (None, False)
        reviews = self.desk.snapshot(dataset.table) if self.desk.trains else tuple

        def work(job: Job) -> Results:
            job.report(0, "Training")
            dataset.require_trainable()
            self.wait_for_kernels(job)

            def watch(so_far: Provisional) -> None:
                self._trainer.post(job, lambda: self._show_provisional(so_far))

            decided, start = with_decisions(dataset, reviews()), time.monotonic()
            run = cross_validate(decided, settings, plan, job=job, watch=watch)
            results = Results(run.predictor, run, time.monotonic() - start, automatic=not asked)
            # Someone who trains on their decisions is working on the file shown.
            stays = showed_file and (not asked or bool(decided.decided))
            return results.with_file_if_able(file, stays, job)

        self._trainer.start(work, lambda results: self.adopt(results, asked))

    def _show_provisional(self, so_far: Provisional | None) -> None:
        self.provisional = so_far
        self.changed.emit()

    def _after_edits(self, made: bool) -> None:
        train, self._train_after_edits = self._train_after_edits and made, False
        if self.dataset is not None:
            self._adapt_settings(self.dataset)
        self._catch_up()
        reloaded, self._reloading = self._reloading and made, False
        if reloaded and self.dataset is not None:
            self.noted.emit(f"Reloaded {counted(len(self.dataset), 'row')}")
        if train:
            self._train(asked=True)
        elif reloaded:
            self._train_if_quick()

    def _adapt_settings(self, dataset: Dataset) -> None:
        earlier = self.settings
        self.settings = adapted_to_dataset(earlier, dataset, dataset.targets == self._targets)
        if dataset.targets != self._targets:
            # A drawn graph and costs are for one target, and come back with it.
            kept = self.settings.given
            self.shelved[self._targets] = {n: v for n, v in earlier.given.items() if n not in kept}
            back = Settings.resolve(kept | self.shelved.pop(dataset.targets, {}), {}, yielding=True)
            self.settings = adapted_to_dataset(back, dataset, same_target=True)
        elif earlier["loss"] is not None and self.settings["loss"] is None:
            self.noted.emit("Your costs no longer fit the classes, so all errors cost the same")
        elif earlier.directions != self.settings.directions:
            self.noted.emit("A stated direction no longer fits the columns, and is taken back")
        self._targets = dataset.targets

    def _catch_up(self) -> None:
        if results := self.results:
            wanted, stage = self.settings, self._to_redo
            if stage == "fit":
                wanted = adapted_to_model(wanted, results.predictor)
                stage = results.redo_for(wanted)
            if stage in ("estimate", "choose"):
                self._reestimate(results, wanted)
            else:
                self.results = results.with_settings(wanted) if stage else results
                self.history.update(self.results)
                self._reestimator.cancel()
        self._decider.follow(self.predictions, self.shown_settings)
        self.changed.emit()

    def _reestimate(self, results: Results, settings: Settings) -> None:
        """Estimate or meet the goal on a worker. Work goes on if only the decision has changed."""
        changed = settings.redo_from(self._reestimating_with)
        if not self._reestimator.busy or changed not in (None, "decide"):
            self._reestimating_with = settings
            self._reestimator.start(
                lambda job: results.with_settings(settings, job.part(0, 1, "Estimating")),
                self._take_estimate,
            )

    def _take_estimate(self, estimated: Results) -> None:
        shows_file = bool(self.results and self.results.shows_file)
        self.adopt(replace(estimated, shows_file=shows_file), asked=False)


def in_form_words(refusal: str) -> str:
    """Put labels in place of the setting and the choice that a refusal names as flags do."""
    name, _, rest = refusal.partition(" ")
    if name not in CATALOG:
        return refusal[:1].upper() + refusal[1:]
    value, _, after = rest.partition(" ")
    choice = CATALOG[name].choice(value)
    return f"“{choice.label}” {after}" if choice else f"“{CATALOG[name].label}” {rest}"
