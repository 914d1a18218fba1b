"""Pick the rows with the highest predictions from a CSV file of them."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from bdra import amounts
from bdra.arrays import Floats
from bdra.models.classifier import Classifier
from bdra.models.making import AnyTrained
from bdra_scheduler.report.models import output_of
from bdra_scheduler.report.predictions import chance
from bdra_scheduler.wording import capitalized

SHARE = 0.1
_SHOWN_ROWS = 10
_ROWS_AT_ONCE = 100_000


def ranked_by(trained: AnyTrained) -> str:
    """Return the column of the predictions that puts the rows in order."""
    if isinstance(trained, Classifier):
        return f"p_{trained.classes[trained.positive]}"
    return "prediction"


def first(top: pd.DataFrame, scores: Floats, trained: AnyTrained) -> list[list[str]]:
    """Return headings and a few rows to show: a row's number, two of its cells and its score.

    Those are its first, which often names it, and its true outcome or else a column of the model.
    """
    highest = np.sort(scores)[::-1][: min(_SHOWN_ROWS, len(top))]
    if isinstance(trained, Classifier):
        heading = capitalized(output_of(trained))
        written = [chance(each) for each in highest]
    else:
        heading = f"Predicted {trained.target}"
        written = [amounts.rounded(each) for each in highest]
    names = top.columns.tolist()
    names = names[: names.index("prediction")]
    telling = [name for name in (trained.target, *trained.selected_features_) if name in names[2:]]
    own = top.iloc[:, [*range(min(2, len(names))), *map(names.index, telling[:1])]]
    rows = ([*cells, score] for cells, score in zip(own.to_numpy(), written, strict=False))
    return [["Row", *own.columns[1:], heading], *rows]


def write(predictions: Path, scores: Floats, out: Path) -> pd.DataFrame:
    """Write the top tenth by these scores, the highest first, and return them. No cell changes."""
    top = np.argsort(-scores, kind="stable")[: math.ceil(SHARE * len(scores))]
    as_written = {"dtype": str, "na_filter": False, "header": None, "skip_blank_lines": False}
    with pd.read_csv(predictions, chunksize=_ROWS_AT_ONCE, **as_written) as parts:
        wanted = np.r_[0, top + 1]  # The headings come first.
        rows = pd.concat(part[part.index.isin(wanted)] for part in parts).loc[wanted]
    rows.to_csv(out, header=False, index=False, lineterminator="\r\n")
    return rows[1:].set_axis(rows.iloc[0].tolist(), axis=1)
