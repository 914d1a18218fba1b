"""The time of one ADRS fit on one core, beside a 100-tree random forest, and as tables grow."""

from benchmarks.measuring import fastest, print_table, run, use_cores

use_cores(1)

import statistics
import sys
from functools import partial

import numpy as np

from bdra import ADRSClassifier, catalogue

SIZES = [(100_000, 20), (1_000_000, 20), (1000, 4000)]


def beside_the_forest():
    from sklearn.ensemble import RandomForestClassifier

    from bdra.models.encoding import Encoding

    times = {}
    for name in catalogue.UCI:
        data = catalogue.load(name)
        encoded = Encoding.of(data.features, as_in_papers=True)(data.features)
        labels = data.labels.cat.codes
        ours = partial(ADRSClassifier().fit, data.features, labels)
        times[name] = fastest([ours, partial(RandomForestClassifier().fit, encoded, labels)], 5)
    ratios = {name: theirs / ours for name, (ours, theirs) in times.items()}
    least = min(ratios, key=ratios.get)
    ours, theirs = 1000 * np.sum(list(times.values()), axis=0)
    print_table(
        ["ADRS, all 15 (ms)", "Forest (ms)", "Ratio of totals", "Geometric mean", "Lowest ratio"],
        [
            [
                *(f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}"),
                f"{statistics.geometric_mean(ratios.values()):.1f}",
                f"{ratios[least]:.1f} ({least})",
            ]
        ],
    )


def one_size(n_rows, n_columns):
    """A rule on three columns, with one label in twenty flipped."""
    random = np.random.default_rng(0)
    x = random.random((n_rows, n_columns))
    y = (((x[:, 1] > 0.3) & (x[:, 5] < 0.6)) | (x[:, 9] > 0.85)) ^ (random.random(n_rows) < 0.05)
    model = ADRSClassifier()
    [seconds] = fastest([partial(model.fit, x, y)], 3)
    print(f"{seconds:.2f}", ", ".join(model.selected_features_), sep="|", end="")


if sys.argv[1:]:
    one_size(*map(int, sys.argv[1:]))
else:
    beside_the_forest()
    runs = {size: run([sys.executable, "-m", "benchmarks.fit", *size]) for size in SIZES}
    print_table(
        ["Rows by columns", "Seconds", "Kept", "Process with its data (MB)"],
        [
            [f"{rows:,} by {columns:,}", *done.output.split("|"), f"{done.megabytes:.0f}"]
            for (rows, columns), done in runs.items()
        ],
    )
