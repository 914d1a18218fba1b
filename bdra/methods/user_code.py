"""The user's own modules: where they are found, and their version, which is a hash of their code.

A planner hashes what is on the disk now. A worker reads each file once, and both hashes and runs
those bytes, so a result is never stored under the key of other code than made it. The files that
the code reads, which `user_files` finds, are hashed with it.
"""

import ast
import hashlib
import importlib
import importlib.metadata
import importlib.util
import os
import re
import sys
import sysconfig
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from bdra.errors import InputError
from bdra.methods import user_files

_OURS = ("bdra", "bdra_db", "bdra_worker", "bdra_scheduler")
_LOADS_CODE = {
    *("import_module", "__import__", "spec_from_file_location", "SourceFileLoader"),
    *("exec", "run_module", "run_path", "resolve_name", "locate"),
}
_added: list[str] = []
_pinned_files: dict[str, dict[Path, str]] = {}
"""By package, the digests of the files that it reads, as they were when it was pinned."""


def load(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except Exception as error:
        raise InputError(
            f"cannot import {module} ({type(error).__name__}: {error}). Install it, or put its "
            "file beside the sweep file or in a folder on PYTHONPATH."
        ) from error


def version(package: str) -> str:
    """Return a library's release, or else a hash of the package and what it imports and reads."""
    return _version(package, Path.read_bytes)[0]


def _version(package: str, read: Callable[[Path], bytes]) -> tuple[str, dict[Path, str]]:
    """Return the version, and the digests in it of files that are not code."""
    module = load(package)
    files = _files(package)
    if not files or (_is_installed(files[0]) and not _is_users(files[0])):
        if release := getattr(module, "__version__", None):
            return str(release), {}
        for distribution in importlib.metadata.packages_distributions().get(package, []):
            return importlib.metadata.version(distribution), {}
    sources = {file: read(file) for file in files}
    digests: dict[Path, str] = {}
    for file in files:  # It grows by what each file imports.
        tree = _parsed(sources[file]) if _is_users(file) else None
        if tree is None:
            continue
        digests |= {each: user_files.digest(each) for each in user_files.read_by(file, tree)}
        for other in _imported(file, sources[file], tree):
            if other not in sources:
                files.append(other)
                sources[other] = read(other)
    parts = [source.replace(b"\r\n", b"\n") for source in sources.values()]
    parts += sorted(f"{file.name} {digest}".encode() for file, digest in digests.items())
    whole = b"\0".join(parts)
    return f"source {hashlib.sha256(whole).hexdigest()[:12]}", digests


def pin(package: str) -> str:
    """Return the package's version, and keep running that whatever happens to its files."""
    if _Pinning not in sys.meta_path:
        _not_the_users()  # Now, since finding them would ask the finder that asks for them.
        sys.meta_path.insert(0, _Pinning)
    pinned, _pinned_files[package] = _version(package, _first_read)
    return pinned


def check_unchanged(package: str) -> None:
    """Refuse a fit that may have read other settings than the pinned version stands for."""
    for file, digest in _pinned_files.get(package, {}).items():
        if not file.is_file() or user_files.digest(file) != digest:
            raise InputError(
                f"{file.name}, which {package} may read, has changed since this worker started. "
                "Restart any workers, and run the sweep again. If the class itself writes that "
                "file, keep it in another folder."
            )


@cache
def _first_read(file: Path) -> bytes:
    return file.read_bytes()


class _Pinning:
    """Has the user's modules, however they are found, loaded by `_PinnedLoader`."""

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        specs = (each.find_spec(name, path, target) for each in sys.meta_path if each is not cls)
        spec = next(filter(None, specs), None)
        if spec and type(spec.loader) is SourceFileLoader and _is_users(Path(spec.loader.path)):
            spec.loader = _PinnedLoader(name, spec.loader.path)
        return spec


class _PinnedLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Never cached bytecode, which misses an edit of the same size in the same second."""
        return self.source_to_code(_first_read(Path(self.path)), self.path)


def _parsed(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError):  # It cannot run, so it imports and reads nothing.
        return None


def _imported(file: Path, source: bytes, tree: ast.Module) -> Iterator[Path]:
    """The user's files that this one imports anywhere, in a function too.

    If it computes a module's name or path, any module beside it may be meant.
    """
    names: set[str] = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                names.update(alias.name for alias in aliases)
            case ast.ImportFrom(module=str(module), level=0):
                names.add(module)
            case ast.Call(
                func=ast.Name("import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(str(module)), *_],
            ):
                names.add(module)
            case ast.Call(func=ast.Name(called) | ast.Attribute(attr=called)):
                names.update(_beside(file) if called in _LOADS_CODE else ())
    moves_path = re.search(rb"sys\.path\b|addsitedir", source)
    for package in sorted({name.partition(".")[0] for name in names} - {"", "__main__"}):
        yield from _files(package, only=_is_users)
        if moves_path and not (package in sys.stdlib_module_names or _files(package)):
            yield from _nearby(file, package)


def _nearby(file: Path, package: str) -> Iterator[Path]:
    """Where a module is likely to be, if the path to it is only added as the code runs."""
    for folders in ("*", "*/*", "..", "../*"):
        yield from sorted(file.parent.glob(f"{folders}/{package}.py"))
        for init in sorted(file.parent.glob(f"{folders}/{package}/__init__.py")):
            yield from _sources(init.parent)


def _sources(folder: Path) -> list[Path]:
    found = os.walk(folder, followlinks=True)
    return sorted(Path(at, name) for at, _, names in found for name in names if name[-3:] == ".py")


def _beside(file: Path) -> list[str]:
    folder = next(parent for parent in file.parents if not (parent / "__init__.py").exists())
    packages = [init.parent for init in folder.glob("*/__init__.py")]
    return [path.stem for path in (*folder.glob("*.py"), *packages)]


def _files(package: str, only: Callable[[Path], bool] = lambda _: True) -> list[Path]:
    """A top-level package's source files, found without running it."""
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        spec = None
    if spec is None:
        return []
    if spec.submodule_search_locations is None:
        return list(filter(only, [Path(str(spec.origin))] if spec.has_location else []))
    folders = [Path(folder) for folder in spec.submodule_search_locations]
    return [file for folder in filter(only, folders) for file in _sources(folder)]


def _is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _is_users(path: Path) -> bool:
    """Whether a file or folder is neither Python's, nor bdra's, nor a released library's."""
    if _is_installed(path):
        return any(map(path.is_relative_to, _installed_from_source()))
    return not any(map(path.is_relative_to, _not_the_users()))


@cache
def _not_the_users() -> list[Path]:
    ours = (file.parent for name in _OURS for file in _files(name)[:1])
    return [Path(sysconfig.get_path("stdlib")), *ours]


@cache
def _installed_from_source() -> set[Path]:
    """What pip took from a folder or a repository, where a version number may outlast an edit."""
    return {
        Path(str(distribution.locate_file(file.parts[0])))
        for distribution in importlib.metadata.distributions()
        if distribution.read_text("direct_url.json")
        and (distribution.read_text("INSTALLER") or "").strip() != "conda"
        for file in distribution.files or ()
        if file.suffix == ".py" and file.parts[0] not in _OURS
    }


def allow_imports_from(*folders: Path) -> None:
    """Put these and the current one last on the path, so that no stray file hides a package.

    They replace those of the sweep before, whose ``mine.py`` is not this one's.
    """
    places = list(dict.fromkeys(str(folder.resolve()) for folder in (*folders, Path.cwd())))
    sys.path[:] = [place for place in sys.path if place not in _added]
    now = [place for place in places if place not in sys.path]
    if now != _added:
        _forget_modules(_added)
    _added[:] = now
    sys.path += now
    importlib.invalidate_caches()  # A notebook may have just written the module.


def _forget_modules(folders: list[str]) -> None:
    for name, module in list(sys.modules.items()):
        file = Path(getattr(getattr(module, "__spec__", None), "origin", None) or "")
        top = name.partition(".")[0]
        homes = (Path(folder, each) for folder in folders for each in (top, f"{top}.py"))
        if any(map(file.is_relative_to, homes)):
            del sys.modules[name]
