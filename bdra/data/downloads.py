"""Find a catalogue file in ``BDRA_DATA`` or the cache, and check that it is the published one."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import pooch

from bdra.errors import InputError


def cache_folder() -> Path:
    return platformdirs.user_cache_path("bdra") / "data"


@dataclass(frozen=True)
class Download:
    path: str
    """Its place in a data folder."""
    url: str
    sha256: str

    def fetch(self) -> Path:
        if folder := os.environ.get("BDRA_DATA"):
            return self._from_folder(Path(folder) / self.path)
        cache = cache_folder()
        try:
            downloader = pooch.HTTPDownloader(timeout=30)
            place = cache / self.path
            return Path(
                pooch.retrieve(self.url, self.sha256, place.name, place.parent, None, downloader)
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"Could not download {self.url} ({type(error).__name__}). Fetch it another way "
                f"and save it as {cache / self.path}, or as {self.path} in a folder that BDRA_DATA "
                f"names. Its sha256 must be {self.sha256}."
            ) from error

    def _from_folder(self, file: Path) -> Path:
        if not file.is_file():
            raise InputError(
                f"{file} is missing. Save {self.url} there, or unset BDRA_DATA to download it."
            )
        if pooch.file_hash(file) != self.sha256:
            raise InputError(
                f"{file} is not the published file, whose sha256 is {self.sha256}. "
                f"Altered copies are common: replace it with {self.url}."
            )
        return file
