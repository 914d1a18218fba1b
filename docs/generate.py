"""Fill the reference's generated blocks from the code. `make site` runs it."""

import argparse
import ast
import inspect
import json
import re
from itertools import pairwise
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

import bdra
import bdra_scheduler
from bdra.data.target import Classes, Numbers
from bdra.methods import registry
from bdra.models.classifier import Classifier
from bdra.models.file import RegressorFile
from bdra.models.regressor import Regressor
from bdra_scheduler.cli.parser import build_parser
from bdra_scheduler.options import LEARNING, TableOptions, declared
from bdra_scheduler.report.results import ComparisonResult, EvaluationResult, ValidationResult
from benchmarks.measuring import table

PAGES = sorted(Path(__file__).with_name("reference").glob("*.md"))
MEMBERS = {
    ComparisonResult: "fit to_dict",
    EvaluationResult: "to_dict",
    ValidationResult: "to_dict",
    Classifier: "predict predict_proba explain contributions to_sql save "
    "classes_ selected_features_ card_ table_ equation_",
    Regressor: "predict predict_range explain contributions to_sql save "
    "selected_features_ card_ equation_",
}
"""What the functions give back, and the part of each that is public."""


def filled(text):
    def block(found):
        return f"{found[1]}\n\n{BLOCKS[found[2]]()}\n\n<!-- end -->"

    return re.sub(r"(?s)(<!-- generated: (\w+) -->).*?<!-- end -->", block, text)


def parsers():
    [commands] = (a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction))
    return commands.choices


def flags_of(parser):
    """Each flag as it is typed, with its meaning."""
    found = {}
    for action in parser._actions:
        if action.dest != "help" and not action.dest.startswith("BDRA_"):
            choices = action.choices and "{" + ",".join(action.choices) + "}"
            value = "" if action.nargs == 0 else action.metavar or choices or action.dest.upper()
            typed = f"{', '.join(action.option_strings)} {value}".strip()
            found[f"`{typed}`"] = action.help
    return found


def commands():
    """The flags that all three learning commands have are listed once."""
    flags = {name: flags_of(parser) for name, parser in parsers().items()}
    shared = {k: v for k, v in flags["train"].items() if all(k in flags[n] for n in LEARNING)}
    parts = []
    for name, parser in parsers().items():
        own = {k: v for k, v in flags[name].items() if name not in LEARNING or k not in shared}
        summary = parser.description
        if name in LEARNING:
            summary += " It also takes [the flags for learning](#flags-for-learning)."
        parts += [f"## {name}", summary]
        if own:
            parts.append(table(["Argument", "Meaning"], own.items()))
    return "\n\n".join(
        [*parts, "## Flags for learning", table(["Argument", "Meaning"], shared.items())]
    )


def dataset_keys():
    keys = [each for each in declared(*LEARNING) if each.name in TableOptions.model_fields]
    return table(["Key", "Meaning"], [[f"`{key.name}`", key.help] for key in keys])


def kinds():
    rows = []
    for role, known in (("preprocessor", registry.PREPROCESSORS), ("model", registry.MODELS)):
        for name, kind in known.items():
            defaults = (
                f"`{key}`" if value is None else f"`{key} = {json.dumps(value)}`"
                for key, value in kind()
            )
            targets = " or ".join(t.noun for t in (Classes, Numbers) if issubclass(t, kind.targets))
            rows.append([f"`{name}`", role, targets, ", ".join(defaults)])
    return table(["`kind`", "Is a", "For", "Parameters, with their defaults"], rows)


def held_by(annotation):
    """The stored parts that a field of this type holds, without theirs."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [part for inner in get_args(annotation) for part in held_by(inner)]


def parts_under(fields):
    for part in (part for field in fields for part in held_by(field.annotation)):
        yield part
        yield from parts_under(part.model_fields.values())


def notes_on(model):
    """The strings that follow its fields in the source."""
    body = ast.parse(inspect.getsource(model)).body[0].body
    return {
        field.target.id: inspect.cleandoc(note.value.value)
        for field, note in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr)
    }


def stored_parts():
    sections = []
    roots = [
        RegressorFile.model_fields[key] for key in ("model", "derived", "steps", "inputs", "ranges")
    ]
    for part in dict.fromkeys(parts_under(roots)):
        keys, notes = [], notes_on(part)
        for key, field in part.model_fields.items():
            held = [f"[{e.__name__}](#{e.__name__.lower()})" for e in held_by(field.annotation)]
            held += [f"`{word}`" for word in get_args(field.annotation) if isinstance(word, str)]
            told = filter(None, [" or ".join(held), notes.get(key)])
            keys.append(f"- `{key}`: {'. '.join(told)}".removesuffix(": "))
        about = [inspect.cleandoc(part.__doc__)] if part.__doc__ else []
        sections += [f"### {part.__name__}", *about, "\n".join(keys)]
    return "\n\n".join(sections)


def call(name, thing):
    if not callable(thing) or thing in MEMBERS or thing is bdra.InputError:
        return f"`{name}`"
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self"
    ]
    return f"`{name}{inspect.Signature(parameters)}`"


def described(thing):
    """A docstring in numpydoc's form, with its sections as tables."""
    text, *sections = re.split(r"\n\n(\w+)\n-+\n", inspect.getdoc(thing))
    parts = [text]
    for heading, entries in zip(sections[::2], sections[1::2], strict=True):
        found = re.findall(r"(?m)^(\S.*?)(?: : (.*))?$((?:\n    .*)*)", entries)
        parts.append(table([heading, "Type", "Meaning"], [[f"`{a}`", b, c] for a, b, c in found]))
    return parts


def python_api():
    parts = []
    for package in (bdra_scheduler, bdra):
        for name in package.__all__:
            thing = getattr(package, name)
            parts += [f"## {name}", call(f"{package.__name__}.{name}", thing), *described(thing)]
    for result, names in MEMBERS.items():
        members = {name: getattr(result, name) for name in names.split()}
        rows = [[call(name, each), inspect.getdoc(each)] for name, each in members.items()]
        parts += [f"## {result.__name__}", *described(result), table(["Member", "Gives"], rows)]
    return "\n\n".join(parts)


BLOCKS = {each.__name__: each for each in (commands, dataset_keys, kinds, stored_parts, python_api)}

if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page.read_text()))
