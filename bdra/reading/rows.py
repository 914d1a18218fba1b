"""Later rows, as a schema has read them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Rows:
    features: pd.DataFrame
    """Under training's names. Each is ``float64``, or ``category`` with sorted text."""
    labels: pd.Series | None
    """NaN for a row with no label, and None for a table with no target column."""
    kept: pd.DataFrame
    """The columns that were asked for as text."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def joined(cls, pieces: Sequence["Rows"]) -> "Rows":
        if len(pieces) == 1:
            return pieces[0]
        labelled = [each.labels for each in pieces if each.labels is not None]
        return cls(
            stacked([each.features for each in pieces]),
            pd.concat(labelled, ignore_index=True).astype("category") if labelled else None,
            pd.concat([each.kept for each in pieces], ignore_index=True),
            tuple(dict.fromkeys(note for each in pieces for note in each.notes)),
            tuple(dict.fromkeys(warning for each in pieces for warning in each.warnings)),
        )


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One below the other, with the categories of all."""
    coded = dict.fromkeys(frames[0].select_dtypes("category"), "category")
    return pd.concat(frames, ignore_index=True).astype(coded)
