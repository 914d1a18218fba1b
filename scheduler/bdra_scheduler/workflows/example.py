"""A real table to try things on, which needs no download."""

from pathlib import Path

from bdra.data import catalogue
from bdra.errors import InputError

TARGET = "diagnosis"


def write(path: Path) -> None:
    """Write scikit-learn's copy of the Wisconsin breast cancer data as CSV."""
    tumours = catalogue.load("sklearn-breast-cancer")
    rows = tumours.features.copy()
    rows.insert(0, TARGET, tumours.labels)
    content = rows.to_csv(index=False, lineterminator="\n").encode()
    if path.exists() and path.read_bytes() not in (content, b""):
        raise InputError(f"{path} exists already. Name another file with --out.")
    path.write_bytes(content)
