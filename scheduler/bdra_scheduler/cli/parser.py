"""Every command, with the flags that only a terminal has. The others are made from `options`."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from bdra.messages import Option, as_flag
from bdra_worker import settings

Command = argparse.ArgumentParser
Flags = Callable[[Command], object]

_STUDIES = "demo, paper, fair, adrs-vs-ann, tuning, selectors or pca-mnist"


def build_parser(words: Collection[str] | None = None) -> argparse.ArgumentParser:
    """Make the parser. Flags are slow to load, so only the commands among ``words`` get theirs."""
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
        command.set_defaults(handler=handler, command=name)
        if words is None or name in words:
            for group in (*groups, _settings):
                group(command)

    learning = _table, _options, _json
    add("learning.example", "Write a table to try the commands on.", _example)
    add("sweeps.compare", "Recommend the simplest method that predicts as well as the best.",
        *learning, _device)  # fmt: skip
    add("learning.evaluate", "Estimate a method's error, and analyse the features.", *learning)
    add("learning.train", "Write a model file, and print its rules.",
        _table_or_none, _options, _json, _detach)  # fmt: skip
    add("learning.fetch", "Write the model of a detached fit.", _name, _model_out, _json)
    add("applying.predict", "Predict a table's rows, as CSV.", _model, _table, _options)
    add("applying.classify", "The same as predict.", _model, _table, _options)
    add("applying.transform", "Reduce a table, as CSV.", _model, _table, _options)
    add("applying.validate", "Judge a saved model on new rows.", _model, _table, _options, _json)
    add("applying.show", "Print a model's table or card, or its SQL.", _model, _showing)
    add("services.serve", "Compare and predict in a browser, or over HTTP.", _serving, _processes)
    add("sweeps.init", "Write a commented sweep file to edit.", _study)
    add("sweeps.check", "Validate a sweep, and estimate its time.", _sweep, _options)
    add("sweeps.run", "Run or resume a sweep, and report on it.", _sweep, _options, _device, _json)
    add("sweeps.submit", "Queue a sweep on the cluster, and return.", _sweep, _options)
    add("jobs.status", "List the sweeps, or follow one.", _watching, _json)
    add("jobs.failures", "Show why tasks failed.", _name)
    add("sweeps.retry", "Try failed and cancelled tasks again.", _name, _options, _device)
    add("jobs.cancel", "Stop a sweep. Its results stay.", _name, _yes)
    add("jobs.delete", "Remove a sweep, and what no other uses.", _name, _yes)
    add("sweeps.report", "Report on the results so far.", _name, _options, _json)
    add("sweeps.export", "Print every result as CSV.", _name, _predictions)
    add("services.worker", "Work on the cluster's tasks.", _processes, _device, _allow)
    add("services.reconcile", "Free dead workers' tasks, and resend lost ones.")
    add("services.migrate", "Create or upgrade the database's tables.")
    add("services.doctor", "Check the database, broker, workers and device.", _device)
    return parser


def _options(command: Command) -> None:
    """Add the command's options. Their values stay text until `Options` checks them."""
    from bdra_scheduler.options import declared

    of_methods = command.add_argument_group("the methods, where the first value is the default")
    for option in declared(command.get_default("command")):
        how: dict[str, Any] = {"help": option.help.replace("%", "%%")}
        if option.is_switch:
            has_three_states = option.default is None
            how["action"] = argparse.BooleanOptionalAction if has_three_states else "store_true"
        elif option.choices:
            how |= {"choices": option.choices, "type": str.lower}
        else:
            how["action"] = "append" if option.is_repeated else "store"
            how |= {"metavar": option.flag.metavar, "required": option.flag.required}
        group = of_methods if option.flag.method else command
        group.add_argument(as_flag(Option(option.name)), default=None, **how)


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


def _setting(command: Any, name: str, metavar: str, summary: str, action: str = "store") -> None:
    variable = settings.variable(name)
    command.add_argument(
        as_flag(Option(name)),
        action=action,
        dest=variable,
        metavar=metavar,
        default=argparse.SUPPRESS,
        help=f"{summary} [{variable}]",
    )


def _settings(command: Command) -> None:
    group = command.add_argument_group("settings, which the variables in brackets also give")
    for name, (metavar, summary) in settings.FLAGS.items():
        if name != "device":
            _setting(group, name, metavar, summary)


def _device(command: Command) -> None:
    _setting(command, "device", *settings.FLAGS["device"])


def _allow(command: Command) -> None:
    _setting(command, "allow", "MODULE", "also build estimators from this module", "append")


def _showing(command: Command) -> None:
    add = command.add_argument
    add("--format", type=str.lower, choices=("text", "csv", "markdown", "sql"),
        help="(default: text, or sql with --dialect or --score)")  # fmt: skip
    add("--dialect", metavar="D",
        help="postgresql, sqlite, duckdb, mysql, sqlserver, bigquery or snowflake")  # fmt: skip
    add(
        "--score",
        metavar="LABEL",
        help="SQL for this label's probability, or for a card's \"points\"",
    )


def _serving(command: Command) -> None:
    add = command.add_argument
    add("--port", type=_at_least(0), default=8000, metavar="P", help="(default: 8000)")
    add("--host", default="127.0.0.1", metavar="ADDRESS",
        help="where to listen (default: 127.0.0.1, which only this machine can reach)")  # fmt: skip
    add("--model", type=Path, action="append", default=[], help="also predict with this model")
    add("--folder", type=Path, metavar="DIR",
        help="for uploads and what comes of them (default: bdra-web, beside bdra.db)")  # fmt: skip
    _setting(command, "hosts", "NAME", "also answer to this host name", "append")


def _watching(command: Command) -> None:
    command.add_argument("name", metavar="NAME", nargs="?", help="a sweep")
    command.add_argument("--watch", action="store_true", help="follow until it ends")


def _study(command: Command) -> None:
    command.add_argument("study", metavar="STUDY", nargs="?", help=f"start from {_STUDIES}")
    command.add_argument("--out", type=Path, metavar="FILE", help="(default: sweep.toml)")


def _example(command: Command) -> None:
    add = command.add_argument
    add("table", nargs="?", type=str.lower, choices=("tumours", "diabetes"), default="tumours",
        help="classes of 569 tumours (the default), or a number for 442 patients")  # fmt: skip
    add("--out", type=Path, metavar="FILE", help="(default: its name, with .csv)")


def _flag(*names: str, **how: Any) -> Flags:
    return lambda command: command.add_argument(*names, **how)


_TABLE = "a table: a file, a folder, a glob or a URL"
_table = _flag("file", metavar="FILE", help=_TABLE)
_table_or_none = _flag("file", metavar="FILE", nargs="?", help=_TABLE)
_sweep = _flag("sweep", metavar="SWEEP", help=f"a sweep file, or {_STUDIES}")
_name = _flag("name", metavar="NAME", help="a sweep or a fit, as `bdra status` lists it")
_model = _flag("model", metavar="MODEL", type=Path, help="a model file")
_model_out = _flag("--out", required=True, type=Path, metavar="MODEL", help="the file to write")
_processes = _flag(
    "--jobs", type=_at_least(1), metavar="N", help="processes (default: one per core)"
)
_detach = _flag(
    "--detach", action="store_true", help="leave the fit to the cluster, and print its name"
)
_json = _flag("--json", action="store_true", help="print one JSON object")
_yes = _flag("--yes", action="store_true", help="do not ask, if it is someone else's")
_predictions = _flag("--predictions", action="store_true", help="a row per test row, with scores")
