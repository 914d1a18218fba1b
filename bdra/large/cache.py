"""Shards, as a fit has read them, on this machine's disk. Any of them may be lost at any time."""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

IN_USE_SECONDS = 600


@dataclass(frozen=True)
class Cache:
    folder: Path
    limit: float
    """In bytes."""
    prefix: str = ""
    """Of the fits' folders. The limit is on all, whatever theirs."""

    def get(self, fit: str, key: str, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        file = self.folder / (self.prefix + fit) / f"{key}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):
            os.utime(file.parent)
            return np.asarray(np.load(file))
        binned = make()
        draft = file.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError):
            if self._make_room(binned.nbytes):
                file.parent.mkdir(parents=True, exist_ok=True)
                try:
                    with draft.open("wb") as stream:
                        np.save(stream, binned)
                    draft.replace(file)
                finally:
                    draft.unlink(missing_ok=True)
        return binned

    def forget(self, fit: str) -> None:
        shutil.rmtree(self.folder / (self.prefix + fit), ignore_errors=True)

    def _make_room(self, size: int) -> bool:
        """A fit in use keeps its shards: it reads them in turn, so evicting one never pays."""
        fits = sorted(self.folder.glob("*"), key=lambda fit: fit.stat().st_mtime)
        sizes = {fit: sum(map(_size, fit.glob("*"))) for fit in fits}
        for fit in fits:
            idle = time.time() - fit.stat().st_mtime > IN_USE_SECONDS
            if idle and sum(sizes.values()) + size > self.limit:
                shutil.rmtree(fit, ignore_errors=True)
                del sizes[fit]
        return sum(sizes.values()) + size <= self.limit


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:  # Another process has just renamed its draft.
        return 0


def key_of(model: BaseModel) -> str:
    return hashlib.sha256(model.model_dump_json().encode()).hexdigest()[:24]
