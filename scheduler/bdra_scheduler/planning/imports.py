"""Where the user's own modules are looked for."""

import importlib
import sys
from pathlib import Path


def allow_imports_from(*folders: Path) -> None:
    """These and the current one go last on the path, so that no stray file hides a package."""
    places = dict.fromkeys(str(folder.resolve()) for folder in (*folders, Path.cwd()))
    sys.path += [place for place in places if place not in sys.path]
    importlib.invalidate_caches()  # A notebook may have just written the module.
