"""Where the user's own modules are looked for."""

import importlib
import sys
from pathlib import Path

_added: list[str] = []


def allow_imports_from(*folders: Path) -> None:
    """These and the current one go last on the path, so that no stray file hides a package.

    They replace those of the sweep before, whose ``mine.py`` is not this one's.
    """
    places = list(dict.fromkeys(str(folder.resolve()) for folder in (*folders, Path.cwd())))
    sys.path[:] = [place for place in sys.path if place not in _added]
    if (now := [place for place in places if place not in sys.path]) != _added:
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
