"""The commands and their flags. Model options come from the settings' declarations."""

import argparse
import copy
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NoReturn

from credal_engine.core.errors import InputError
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="credal", description="Classify rows into sets of classes, with probability intervals."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *groups: Callable[[Any], None]) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=purpose, description=purpose)
        for add in groups:
            add(made)
        return made

    training = (_add_dataset, _add_settings)
    testing, study = (
        (*training, _add_plan),
        (*training, partial(_add_plan, repeats=False), _add_json),
    )
    command("describe", "Show how a table is read.", _add_dataset, _add_json)

    train = command("train", "Train on all labelled rows and save the model.", *training)
    _add_folds(train.add_argument_group("the folds on which a goal chooses the caution"))
    _add_decisions(train, "to train on, where a row has no label or a suspect one")
    _add_output(train, "MODEL")

    predict = command("predict", "Classify the rows of a table of any size.", _add_model_use)
    _add_handing_on(predict)
    _add_decisions(predict, "to put in the export")
    _add_budget(predict)
    _add_strict(predict)

    purpose = "Measure a saved model on a table whose classes have become known."
    score = command("score", purpose, partial(_add_model_use, export=False), _add_json, _add_strict)
    _add_outcomes(score, "FILE")
    score.add_argument(
        "--against", metavar="MODEL", help="compare with this model on the same rows"
    )

    evaluate = command(
        "evaluate", "Measure a model by cross-validation.", *testing, _add_trial, _add_json
    )
    _add_export(evaluate, "the out-of-fold predictions")
    _add_handing_on(evaluate, "suspect")
    _add_decisions(evaluate, "to train on, as for train, and to put in the export")

    command("compare", "Compare settings on the same folds.", *testing, _add_runs, _add_json)
    command("importance", "Rank the columns by how much the predictions lean on them.", *study)
    command("segments", "Find kinds of row that are often undecided or wrong.", *study)
    command("label-next", "Rank unlabelled rows by how much a label would help.", _add_model_use)
    purpose = "Write a self-contained HTML report of a table or a project."
    _add_output(command("report", purpose, *testing, _add_trial), "HTML")
    purpose = "Learn a network's graph, or convert a graph file."
    _add_output(
        command("structure", purpose, *training), "GRAPH", "a .csv, .bif, .xml or .dot file"
    )
    return parser


def parse_model_options(arguments: Sequence[str], common: argparse.Namespace) -> argparse.Namespace:
    """The common options, with these model options on top."""
    parser = _Parser(prog="credal compare", add_help=False)
    _add_settings(parser)
    return parser.parse_args(arguments, copy.deepcopy(common))


def number(text: str) -> float:
    return float(text.replace(",", "."))


def _add_model_use(parser: argparse.ArgumentParser, export: bool = True) -> None:
    parser.add_argument("model_file", metavar="MODEL", help="a file written by credal train")
    _add_file(parser)
    _add_join(parser.add_argument_group("for a model that was trained on joined columns"))
    usable = (each for each in CATALOG.values() if each.stage != "fit")
    _add_settings(parser, (each for each in usable if each.name != "review_cost"))
    if export:
        _add_export(parser, "default: CSV on standard output")


class _AfterAppends(argparse.Action):
    """This notes, with each value, how many --append came before it."""

    def __call__(self, parser: Any, options: Any, value: Any, flag: str | None = None) -> None:
        options.outcomes = [*options.outcomes, (len(getattr(options, "append", ())), value)]


def _add_outcomes(group: Any, rows: str) -> None:
    text = f"the identifier and the true class of some rows of {rows}"
    group.add_argument("--outcomes", action=_AfterAppends, default=[], metavar="FILE", help=text)


def _add_strict(parser: argparse.ArgumentParser) -> None:
    text = "end with status 3 after a serious finding"
    parser.add_argument("--strict", action="store_true", help=text)


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _add_output(
    parser: argparse.ArgumentParser, kind: str, text: str = "the file to write"
) -> None:
    parser.add_argument("-o", "--output", required=True, metavar=kind, help=text)


def _add_runs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--run",
        action="append",
        required=True,
        metavar="OPTIONS",
        help='the model options of one contestant, such as --run="--model forest"; the first '
        'is the baseline, and --run="" is the common options alone',
    )


def _add_trial(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--try-better-model",
        action="store_true",
        help="also try the automatic model on the same rows, and say if it is clearly better",
    )


def _add_budget(parser: argparse.ArgumentParser) -> None:
    title = "review budget (sets the caution from this file's rows, which are read more than once)"
    group = parser.add_argument_group(title).add_mutually_exclusive_group()
    group.add_argument(
        "--review-rows", type=int, metavar="N", help="leave at most N rows undecided"
    )
    group.add_argument(
        "--review-share",
        dest="budget_share",
        type=number,
        metavar="P",
        help="leave at most this share of the rows undecided, such as 0.05",
    )


def _add_export(parser: argparse.ArgumentParser, detail: str) -> None:
    formats = "a .csv, .tsv, .xlsx, .jsonl, .parquet or .csv.gz file"
    parser.add_argument("-o", "--output", metavar="OUT", help=f"{formats} ({detail})")


def _add_handing_on(parser: argparse.ArgumentParser, *more: str) -> None:
    group = parser.add_argument_group("what the export holds")
    text = "just these rows" + "; 'suspect' ranks the least plausible labels" * bool(more)
    group.add_argument("--only", choices=("undecided", "decided", "wrong", *more), help=text)
    group.add_argument(
        "--columns",
        action="append",
        default=[],
        metavar="LIST",
        help="just these, in this order, such as 'id,prediction,probability'; 'all' is every one",
    )
    group.add_argument("--reasons", action="store_true", help="add each row's main reasons")
    group.add_argument(
        "--reasons-time", type=number, metavar="SECONDS", help="for all reasons; default: 120"
    )


def _add_decisions(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--decisions",
        metavar="FILE",
        help=f"a project, or an export with its column 'decision' filled in: decisions {purpose}",
    )


def _add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="such as CSV, Excel, ARFF, SPSS or Stata")
    group = parser.add_argument_group("reading (guessed unless given)")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    group.add_argument("--separator", metavar="CHAR", help="one character, 'tab' or 'space'")
    group.add_argument("--decimal", metavar="CHAR", help="the decimal mark: . or ,")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    group.add_argument("--skip-rows", type=int, metavar="N", help="lines above the table")
    group.add_argument(
        "--sheet", metavar="NAME", help="the sheet of a workbook, or table of a database"
    )


def _add_join(group: Any) -> None:
    repeated = partial(group.add_argument, action="append", default=[])
    repeated("--join", metavar="FILE", help="more columns, from FILE, FILE#SHEET or another sheet")
    repeated("--on", metavar="COL", help="the join's key, such as id, id=client or 'shop;day'")


def _add_steps(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("steps, in the order in which they apply (each may repeat)")
    repeated = partial(group.add_argument, action="append", default=[])
    repeated("--append", metavar="FILE", help="more rows, matched by column name")
    _add_outcomes(group, "the --append before it")
    _add_join(group)
    repeated("--derive", metavar="NAME=FORMULA", help="a new column: 'load=[debt]/[income]'")
    level = ("COL", "OLD", "NEW")
    repeated("--rename-level", nargs=3, metavar=level, help="rename or merge a level or class")
    repeated("--keep-rows", metavar="CONDITION", help="such as 'age >= 18' or 'town is Bath'")


def _add_dataset(parser: argparse.ArgumentParser) -> None:
    _add_file(parser)
    _add_steps(parser)
    group = parser.add_argument_group("columns (each flag may be repeated)")
    for flag, purpose in (
        ("--target", "the class (default: one named like an outcome, or else the last)"),
        ("--ignore", "leave this column out"),
        ("--feature", "use a column that would be set aside"),
        ("--categorical", "read this column as levels"),
        ("--numeric", "read this column as numbers"),
        ("--date", "read this column as dates or times"),
        ("--text", "learn from the words of this column"),
        ("--tags", "read this column as several answers in a cell"),
        ("--keep-case", "keep spellings in another letter case apart"),
        ("--keep-bars", "a label A|B in this target is a class of its own, not A or B"),
    ):
        group.add_argument(flag, action="append", default=[], metavar="COL", help=purpose)
    group.add_argument(
        "--level-order",
        action="append",
        default=[],
        nargs=2,
        metavar=("COL", "LIST"),
        help="a column's levels from least to most, for --raises and --lowers",
    )
    group.add_argument(
        "--class-order",
        metavar="LIST",
        help="the classes are grades, from lowest to highest, such as mild,moderate,severe",
    )
    rows = parser.add_argument_group("columns that describe the rows")
    for flag, purpose in (
        ("--group", "rows that share a value, such as one patient's, stay in one fold"),
        ("--order-by", "a date or number: test only on rows later than the training rows"),
        ("--weight", "how many cases each row stands for, in training and in the measures"),
    ):
        rows.add_argument(flag, action="append", default=[], metavar="COL", help=purpose)
    rows.add_argument(
        "--independent-rows",
        action="store_true",
        help="do not look for repeated subjects, copies of rows or a time order",
    )
    for flag, value, purpose in (
        (
            "--cut",
            "RULE",
            "mdl, frequency:N, width:N or points: '18;40'; a --target becomes classes",
        ),
        ("--missing-markers", "LIST", "the texts that mean missing, such as '?;-1'"),
    ):
        group.add_argument(
            flag, action="append", nargs=2, default=[], metavar=("COL", value), help=purpose
        )


def _add_folds(group: Any) -> None:
    group.add_argument(
        "--folds", type=int, metavar="N", help="default: 10, or fewer on a large table"
    )
    group.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")


def _add_plan(parser: argparse.ArgumentParser, repeats: bool = True) -> None:
    _add_folds(group := parser.add_argument_group("validation"))
    parser.set_defaults(repeats=1)
    if repeats:
        group.add_argument("--repeats", type=int, default=1, metavar="N", help="default: 1")
    group.add_argument(
        "--holdout", type=number, metavar="P", help="test on this share instead of on folds"
    )
    where = group.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="folds at once; -1 for every core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="train folds on this Dask cluster")
    group.add_argument(
        "--test",
        metavar="FILE",
        help="test on this labelled table instead (how to read it is guessed)",
    )
    for name in ("label", "feature"):
        group.add_argument(
            f"--{name}-noise",
            type=number,
            default=0.0,
            metavar="P",
            help=f"the share of training {name} values to change at random",
        )


def _add_settings(
    parser: argparse.ArgumentParser, settings: Iterable[Setting] = CATALOG.values()
) -> None:
    group, defaults = parser.add_argument_group("model options"), Settings()
    for setting in (setting for setting in settings if not setting.hidden):
        names = [choice.value for choice in setting.choices]
        forms: dict[str, dict[str, Any]] = {
            "choice": {"choices": names},
            "number": {"type": number, "metavar": "X"},
            "integer": {"type": int, "metavar": "N"},
            "structure": {"metavar": "{" + ",".join(names) + "}|FILE|JSON"},
            "loss": {"metavar": "FILE|JSON"},
            "columns": {"action": "append", "metavar": "COL|all|none"},
            "shares": {"action": "append", "nargs": 2, "metavar": ("CLASS", "P|LOW:HIGH")},
            "arcs": {"action": "append", "nargs": 2, "metavar": ("FROM", "TO")},
            "directions": {"action": "append", "nargs": 2, "metavar": ("COL", "CLASS")},
        }
        text = setting.help
        if isinstance(default := defaults[setting.name], str | int | float):
            unless = ", or what the other options call for" if callable(setting.default) else ""
            text += f" Default: {default}{unless}."
        group.add_argument(setting.flag, help=text.replace("%", "%%"), **forms[setting.kind])
