"""The files that a user's module reads, such as its settings, as far as its source shows them.

The version must be known before any fit, and come out the same on every machine. So nothing is run,
and no more is taken from a folder than the source gives reason for.
"""

import ast
import hashlib
import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

_SETTINGS = ("*.json", "*.toml", "*.yaml", "*.yml", "*.ini", "*.cfg", "*.conf")
_NEVER_SETTINGS = {".py", ".pyc", ".log", ".db"}
_READS = re.compile(r"open|read|read_\w+|load(txt)?|genfromtxt")
_WRITES = re.compile(r"save\w*|dump|write_\w+|to_\w+|touch|unlink|connect|\w*FileHandler")
_BUILDS_A_PATH = re.compile(
    r"Path|str|fspath|join(path)?|with_\w+|resolve|absolute|abspath|expanduser|format|get(env)?"
)
_WRITING_MODE = re.compile(r"[bt]?([wax]|r[bt]?\+)[bt+]*")
_GAP = re.compile(r"\{[^{}]*\}|%[sd]")
_PATTERN = re.compile(r"[\w*./ -]*\*[\w*./ -]*\.\w+")
_KEYS_OF_RESULTS = ({"checks", "verdict"}, {"checks", "method"}, {"sweeps"}, {"stranded"})
"""By which the output of ``--json`` is known, for a report, a model and the status."""
_HEADINGS_OF_RESULTS = re.compile(rb"row,(.*,)?prediction,|dataset,preprocessor,")
_LARGEST_RESULTS = 10**8


def read_by(file: Path, tree: ast.Module) -> set[Path]:
    """Return the files that the module names. If it computes a name, any settings may be meant."""
    source = _Source(tree)
    folders = _folders(file.parent, source.texts)
    outer = _folders(file.parent.parent, source.texts)

    def named(texts: set[str]) -> set[Path]:
        names = texts | {file.stem + text for text in texts if re.fullmatch(r"\.\w+", text)}
        found = (_existing(folders, name) or _existing(outer, name) for name in names)
        return {path for paths in found for path in paths}

    patterns = _patterns(source.texts)
    if not all(named(texts) for texts in source.read):
        patterns += _SETTINGS
    guessed = {path for path in _matching(folders, patterns) if not _is_bdras(path)}
    written = named(source.written) | _matching(folders, _patterns(source.written))
    found = (named(source.texts) | guessed) - written
    return {path for path in found if path.suffix not in _NEVER_SETTINGS}


def digest(file: Path) -> str:
    """Hash a file's content, whichever line ends a checkout gave it."""
    hashed = hashlib.sha256()
    with file.open("rb") as stream:
        while piece := stream.read(1 << 20):
            hashed.update(piece.replace(b"\r", b""))
    return hashed.hexdigest()


class _Source:
    """The texts in a module that may be paths, and what is done with them."""

    def __init__(self, tree: ast.Module) -> None:
        self.texts: set[str] = set()
        self.written: set[str] = set()
        self.read: list[set[str]] = []
        """For each call that reads a file, the texts that its path is made of."""
        self._values: dict[tuple[ast.AST, str], list[tuple[ast.AST, ast.expr]]] = defaultdict(list)
        """By scope and name, what is assigned to it, and in which scope."""
        self._module = tree
        nodes = list(_walk(tree))
        for scope, node in nodes:
            self._note_values(scope, node)
            if text := _text(node):
                self.texts.add(text)
        for scope, node in nodes:
            if isinstance(node, ast.Call):
                self._note_call(scope, node)

    def _note_values(self, scope: ast.AST, node: ast.AST) -> None:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                is_local = isinstance(target, ast.Name)
                key = scope if is_local else self._module, _name(target)
                self._values[key].append((scope, node.value))

    def _note_call(self, scope: ast.AST, call: ast.Call) -> None:
        called = _name(call.func)
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        has_writing_mode = any(_WRITING_MODE.fullmatch(_text(each)) for each in arguments)
        if _WRITES.fullmatch(called) or (called == "open" and has_writing_mode):
            is_content = called in ("write_text", "write_bytes")
            self.written |= self._parts(scope, owner if is_content else [*owner, *arguments])
        elif _READS.fullmatch(called):
            parts = self._parts(scope, [*owner, *arguments])
            # These two mostly take a file that is open already.
            if parts or called not in ("read", "load"):
                self.read.append(parts)

    def _parts(self, scope: ast.AST, expressions: Iterable[ast.expr]) -> set[str]:
        """Return the texts that a path is built from, by way of any variables."""
        texts = set()
        seen = set()
        waiting: list[tuple[ast.AST, ast.AST]] = [(scope, each) for each in expressions]
        while waiting:
            scope, node = waiting.pop()
            if node in seen:
                continue
            if isinstance(node, ast.Call) and not _BUILDS_A_PATH.fullmatch(_name(node.func)):
                continue
            seen.add(node)
            if text := _text(node):
                texts.add(text)
                continue
            name = _name(node)
            waiting += self._values[scope, name] or self._values[self._module, name]
            waiting += [(scope, child) for child in ast.iter_child_nodes(node)]
        return texts


def _walk(module: ast.Module) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Yield what may run once the module is imported, each with its function or else the module."""
    waiting: list[tuple[ast.AST, ast.AST]] = [(module, module)]
    while waiting:
        scope, node = waiting.pop()
        if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            continue
        yield scope, node
        if isinstance(node, ast.FunctionDef):
            scope = node
        waiting += [(scope, child) for child in ast.iter_child_nodes(node)]


def _name(node: ast.AST) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _text(node: ast.AST) -> str:
    """Return a string as it is written, with * for each part that is filled in."""
    match node:
        case ast.Constant(value=str(text)):
            return _GAP.sub("*", text)
        case ast.JoinedStr(values=parts):
            return "".join(_text(part) or "*" for part in parts)
    return ""


def _patterns(texts: Iterable[str]) -> list[str]:
    """Return those like ``rules-*.csv``. A * before the first slash is the module's folder."""
    patterns = (re.sub(r"\*+", "*", text).removeprefix("*/") for text in texts)
    return [pattern for pattern in patterns if _PATTERN.fullmatch(pattern)]


def _folders(top: Path, texts: set[str]) -> set[Path]:
    """Return a folder, and those up to two steps from it that are named."""
    names = [text for text in texts if re.fullmatch(r"[\w.-][\w./ -]{0,99}", text)]
    found = {top}
    for _ in range(2):
        paths = [folder / name for folder in found for name in names]
        found |= {path.resolve() for path in paths if os.path.isdir(path)}  # noqa: PTH112
    return found


def _existing(folders: set[Path], name: str) -> list[Path]:
    """Any text may come here, and `os.path` does not mind one that is too long for a name."""
    if Path(name).is_absolute() and Path(name).suffix:
        paths = [Path(name)]
    else:
        paths = [folder / name.lstrip("*/") for folder in folders]
    return [path.resolve() for path in paths if os.path.isfile(path)]  # noqa: PTH113


def _matching(folders: set[Path], patterns: Iterable[str]) -> set[Path]:
    found: set[Path] = set()
    for pattern in patterns:
        for folder in folders:
            found.update(folder.glob(pattern.lstrip("/")))
    return {path.resolve() for path in found if os.access(path, os.R_OK) and path.is_file()}


def _is_bdras(file: Path) -> bool:
    """Tell whether it is a sweep file or an output. An empty one may be about to get results."""
    with file.open("rb") as stream:
        content = stream.read(_LARGEST_RESULTS)
    if not content or file.parent.name.endswith("-report"):
        return True
    if content.startswith(b'{"format": "bdra-classifier"') or _HEADINGS_OF_RESULTS.match(content):
        return True
    try:
        if file.suffix == ".toml":
            return tomllib.loads(content.decode("utf-8-sig")).keys() >= {"datasets", "models"}
        parsed = json.loads(content) if file.suffix == ".json" else None
    except ValueError:
        return False
    return isinstance(parsed, dict) and any(parsed.keys() >= keys for keys in _KEYS_OF_RESULTS)
