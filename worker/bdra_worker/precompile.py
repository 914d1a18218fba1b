"""Compile every kernel by using it, so that no container of the image waits for the compiler."""

import numpy as np
import pandas as pd

from bdra.data.dataset import Dataset
from bdra.data.target import Classes, Numbers
from bdra.methods.pipeline import Pipeline
from bdra.models import making
from bdra.reading.formats import float32

_ROWS = 21_000
"""Small tables are binned without a kernel."""


def main() -> None:
    numbers = np.random.default_rng(0).random(4 * _ROWS, np.float32)
    a, b, c, luck = float32.as_typed(numbers).reshape(4, _ROWS)
    table = pd.DataFrame({"a": a, "b": b, "c": c})
    labels = ((a > 0.5) ^ (b > 0.5)) & (luck < c)  # It takes both a pair of cuts and a slope.
    data = Dataset.of(table, Classes(labels.astype(np.int64), ("no", "yes")))
    for method in ("adrs", "scorecard", "ann[epochs=1]", "forest[trees=1]"):
        making.fit(Pipeline.parse(method), data).scores(table[:1])
    amounts = Dataset.of(table[:1000], Numbers(((a > 0.5) * b + luck / 10)[:1000]))
    making.fit(Pipeline.parse("scorecard"), amounts)


if __name__ == "__main__":
    main()
