"""Every command and flag."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

Command = argparse.ArgumentParser
Flags = Callable[[Command], object]

_STUDIES = "demo, paper, fair, adrs-vs-ann, tuning, selectors or pca-mnist"
_UNSET: Any = argparse.SUPPRESS


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bdra",
        description="What is the simplest model that predicts your table as well as the best?",
        epilog="Try `bdra compare FILE --target COLUMN`. `bdra example` writes such a file.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    _settings(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(handler: str, summary: str, *groups: Flags) -> None:
        name = handler.partition(".")[2]
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(handler=handler)
        for group in (*groups, _settings):
            group(command)

    learning = _table, _columns, _weighing, _adrs, _jobs, _json
    add("examples.example", "Write a table of 569 tumours, to try the commands on.", _table_out)
    add("sweeps.compare", "Recommend the simplest method that predicts as well as the best.",
        *learning, _choosing, _splitting, _repeats, _naming, _replace, _device,
        _reporting)  # fmt: skip
    add("evaluating.evaluate", "Estimate a method's error, and analyse the features.",
        *learning, _method, _splitting, _repeats, _holdout, _metric)  # fmt: skip
    add("training.train", "Write a classifier file, and print its rules.",
        *learning, _method, _destination)  # fmt: skip
    add("training.fetch", "Write the classifier of a detached fit.", _name, _model_out, _json)
    add("applying.classify", "Classify a table's rows, as CSV.", _model, _table, _keep)
    add("applying.transform", "Reduce a table, as CSV.", _model, _table, _keep, _output)
    add("applying.show", "Print a classifier's table or card, or its SQL.", _model, _showing)
    add("serving.serve", "Compare and predict in a browser, or over HTTP.", _serving, _jobs)
    add("sweeps.init", "Write a commented sweep file to edit.", _study)
    add("sweeps.check", "Validate a sweep, and estimate its time.", _sweep, _repeats, _jobs)
    add("sweeps.run", "Run or resume a sweep, and report on it.",
        _sweep, _repeats, _replace, _jobs, _device, _reporting, _json)  # fmt: skip
    add("sweeps.submit", "Queue a sweep on the cluster, and return.", _sweep, _repeats, _replace)
    add("jobs.status", "List the sweeps, or follow one.", _watching, _json)
    add("jobs.failures", "Show why tasks failed.", _name)
    add("sweeps.retry", "Try failed and cancelled tasks again.", _name, _jobs, _device)
    add("jobs.cancel", "Stop a sweep. Its results stay.", _name, _yes)
    add("jobs.delete", "Remove a sweep, and what no other uses.", _name, _yes)
    add("sweeps.report", "Report on the results so far.", _name, _reporting, _json)
    add("sweeps.export", "Print every result as CSV.", _name, _predictions)
    add("cluster.worker", "Work on the cluster's tasks.", _jobs, _device, _allow)
    add("cluster.reconcile", "Free dead workers' tasks, and resend lost ones.")
    add("cluster.migrate", "Create or upgrade the database's tables.")
    add("cluster.doctor", "Check the database, broker, workers and device.", _device)
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("bdra", version("bdra"))
        parser.exit()


def _at_least(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and int(text) >= lowest):
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest}, not {text!r}")
        return int(text)

    return parse


def _number_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text.lower()


def _setting(command: Any, flag: str, metavar: str, summary: str, **options: Any) -> None:
    name = "BDRA_" + flag.replace("-", "_").upper()
    help_ = f"{summary} [{name}]"
    command.add_argument(
        f"--{flag}", dest=name, metavar=metavar, default=_UNSET, help=help_, **options
    )


def _settings(command: Command) -> None:
    group = command.add_argument_group("settings, which the variables in brackets also give")
    _setting(group, "db", "URL", "the database (default: SQLite in bdra.db)")
    _setting(group, "broker", "URL", "Redis, to use the cluster's workers")
    _setting(group, "data", "DIR", "the catalogue's files, so that none is downloaded")
    _setting(group, "lease-seconds", "S", "how long a silent worker keeps a task (default: 60)")
    _setting(group, "task-seconds", "S", "a task's time limit (default: 3600)")


def _device(command: Command) -> None:
    _setting(command, "device", "D", "cpu (default), cuda, cuda:N or torch-cpu")


def _allow(command: Command) -> None:
    _setting(command, "allow", "MODULE", "also build estimators from this module", action="append")


def _table(command: Command) -> None:
    add = command.add_argument
    add("file", metavar="FILE", help="a table: a file, a folder, a glob or a URL")
    add("--sheet", default=_UNSET, help="a workbook's sheet, by name or number")
    add("--header", action=argparse.BooleanOptionalAction, default=_UNSET,
        help="whether the first row names the columns (default: judged)")  # fmt: skip
    add("--encoding", default=_UNSET, help="if not UTF-8, UTF-16 or cp1252")
    add("--decimal", default=_UNSET, metavar="MARK",
        help="point or comma, if no number in the file shows which")  # fmt: skip
    add("--transpose", action="store_true", default=_UNSET,
        help="each column is a sample, and each row a feature")  # fmt: skip


def _columns(command: Command) -> None:
    add = command.add_argument
    add(
        "--target", required=True, metavar="COL", help="what to predict: a name, or a number from 1"
    )
    for flag, summary in (
        ("--drop", "leave out this column"),
        ("--use", "keep this column, though it looks like an identifier, date or free text"),
        ("--categorical", "read this column's values as categories"),
    ):
        add(flag, action="append", default=_UNSET, metavar="COL", help=summary)
    add("--sample", type=_at_least(2), default=_UNSET, metavar="N",
        help="use only N random rows, with the classes in proportion")  # fmt: skip
    add("--seed", type=_at_least(0), default=0, metavar="N",
        help="for all that is random (default: 0)")  # fmt: skip


def _weighing(command: Command) -> None:
    add = command.add_argument
    add("--time", default=_UNSET, metavar="COL", help="train on earlier rows, and test on later")
    add("--weight", default=_UNSET, metavar="COL", help="how much each row counts")
    add("--cost", action="append", default=_UNSET, metavar="LABEL=R",
        help="missing a row of LABEL costs R times any other mistake")  # fmt: skip


def _choosing(command: Command) -> None:
    add = command.add_argument
    add("--save", type=Path, metavar="MODEL", help="write the recommended classifier")
    add("--columns", type=_at_least(1), metavar="K", help="recommend one that needs at most K")
    add("--budget", type=float, metavar="SECONDS", help="the time on two cores (default: 60)")


def _method(command: Command) -> None:
    add = command.add_argument
    add("--method", metavar="M",
        help="adrs (default), scorecard, logistic, forest, boosting, ann, mlp or majority; "
        "a preprocessor may go in front, and settings behind: pca+ann[hidden=5]")  # fmt: skip
    add("--max-rows", type=_at_least(1), default=_UNSET, metavar="N",
        help="bound a scorecard (default: 40)")  # fmt: skip


def _destination(command: Command) -> None:
    add = command.add_argument
    add("--out", type=Path, metavar="MODEL", help="the file to write")
    add("--detach", action="store_true", help="leave the fit to the cluster, and print its name")


def _showing(command: Command) -> None:
    add = command.add_argument
    add("--format", type=str.lower, choices=("text", "csv", "markdown", "sql"),
        help="(default: text, or sql with --dialect or --score)")  # fmt: skip
    add("--dialect", metavar="D",
        help="postgresql, sqlite, duckdb, mysql, sqlserver, bigquery or snowflake")  # fmt: skip
    add("--score", metavar="LABEL", help="SQL for this label's probability, not for the class")


def _serving(command: Command) -> None:
    add = command.add_argument
    add("--port", type=_at_least(0), default=8000, metavar="P", help="(default: 8000)")
    add("--host", default="127.0.0.1", metavar="ADDRESS",
        help="where to listen (default: 127.0.0.1, which only this machine can reach)")  # fmt: skip
    add("--model", type=Path, action="append", default=[], help="also predict with this classifier")
    add("--folder", type=Path, metavar="DIR",
        help="for uploads and what comes of them (default: bdra-web, beside bdra.db)")  # fmt: skip
    _setting(command, "hosts", "NAME", "also answer to this host name", action="append")


def _splitting(command: Command) -> None:
    add = command.add_argument
    add("--group", default=_UNSET, metavar="COL",
        help='never split rows that share this column; or "duplicates"')  # fmt: skip
    add("--test-path", default=_UNSET, metavar="FILE", help="test on this file's rows")


def _adrs(command: Command) -> None:
    add = command.add_argument_group("ADRS, where the first value is the default").add_argument
    add("--bins", type=_number_or_word, default=_UNSET, metavar="{auto,N}",
        help="the most ranges that ADRS cuts a feature into")  # fmt: skip
    for flag, choices, summary in (
        ("--missing", ("pseudo-bin", "mean-field"), "how ADRS bins missing values"),
        ("--direction", ("forward", "backward"), "start ADRS from no feature, or from all"),
        ("--technique", ("winding", "sequential"), "winding lets ADRS take a step back"),
        ("--criterion", ("evidence", "error"), "ADRS's goal; error is the paper's"),
        ("--priors", ("observed", "equal"), "how ADRS weighs the classes"),
    ):
        add(flag, type=str.lower, choices=choices, default=_UNSET, help=summary)
    add("--max-cells", type=_at_least(1), default=_UNSET, metavar="N", help="bound ADRS's table")


def _reporting(command: Command) -> None:
    add = command.add_argument
    add("--out", type=Path, metavar="DIR", help="the report's folder (default: NAME-report)")
    _metric(command)
    add("--tolerance", type=float, metavar="POINTS",
        help="the accuracy that a simpler method or fewer PCA dimensions may cost "
        "(default: 1, and for a recommendation at most a quarter of the best error)")  # fmt: skip


def _watching(command: Command) -> None:
    command.add_argument("name", metavar="NAME", nargs="?", help="a sweep")
    command.add_argument("--watch", action="store_true", help="follow until it ends")


def _study(command: Command) -> None:
    command.add_argument("study", metavar="STUDY", nargs="?", help=f"start from {_STUDIES}")
    command.add_argument("--out", type=Path, metavar="FILE", help="(default: sweep.toml)")


def _flag(*names: str, **options: Any) -> Flags:
    return lambda command: command.add_argument(*names, **options)


_sweep = _flag("sweep", metavar="SWEEP", help=f"a sweep file, or {_STUDIES}")
_name = _flag("name", metavar="NAME", help="a sweep or a fit, as `bdra status` lists it")
_model = _flag("model", metavar="MODEL", type=Path, help="a classifier file")
_model_out = _flag("--out", required=True, type=Path, metavar="MODEL", help="the file to write")
_table_out = _flag(
    "--out", type=Path, default=Path("tumours.csv"), metavar="FILE", help="(default: tumours.csv)"
)
_naming = _flag("--name", help="the sweep's name (default: the file's)")
_jobs = _flag("--jobs", type=_at_least(1), metavar="N", help="processes (default: one per core)")
_json = _flag("--json", action="store_true", help="print one JSON object")
_repeats = _flag("--repeats", type=_at_least(1), metavar="N", help="the number of random splits")
_replace = _flag("--replace", action="store_true", help="replace someone else's sweep of this name")
_yes = _flag("--yes", action="store_true", help="do not ask, if it is someone else's")
_predictions = _flag("--predictions", action="store_true", help="a row per test row, with scores")
_keep = _flag("--keep", action="append", default=[], metavar="COL", help="copy this column too")
_metric = _flag(
    "--metric",
    help="error, balanced-error, macro-f1, auc, average-precision, log-loss or cost "
    "(default: error, or cost if there are costs)",
)
_output = _flag(
    "--output",
    type=str.lower,
    choices=("select", "ordinal", "onehot"),
    default="select",
    help="the kept features' values (default), level numbers, or an indicator per level",
)
_holdout = _flag(
    "--holdout",
    type=_at_least(1),
    metavar="N",
    help=(
        "rows to test on; 1 is leave-one-out (default: a tenth; 1 for ADRS on 2,000 rows or fewer)"
    ),
)
