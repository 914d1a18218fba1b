"""The sweep that answers "which reduction works on this table?"."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bdra.dataset import Dataset
from bdra.statistics import MIN_SPLITS
from bdra_scheduler import blocks, sources, sweep
from bdra_scheduler.sweep_file import DatasetEntry

SPLITS = 180
"""As in the paper. Past this the corrected interval hardly narrows."""
FIXED_TEST_SPLITS = 10
"""With a fixed test file, splits differ only in the network's initial weights."""
SECONDS = 30

log = logging.getLogger("bdra")


@dataclass(frozen=True)
class Comparison:
    name: str
    entry: DatasetEntry
    dataset: Dataset
    adrs: dict[str, Any]
    seed: int

    @classmethod
    def read(cls, name: str, entry: DatasetEntry, adrs: dict[str, Any], seed: int) -> "Comparison":
        return cls(name, entry, sources.read(entry, Path()), adrs, seed)

    def with_splits(self, repeats: int) -> sweep.Sweep:
        content = {
            "name": self.name,
            "seed": self.seed,
            "resampling": {"repeats": repeats},
            "datasets": [self.entry.model_dump(exclude_unset=True)],
            "preprocessors": [
                {"kind": "adrs", "params": self.adrs},
                {"kind": "pca"},
                {"kind": "none"},
            ],
            "models": [
                {"kind": "ann"},
                {"kind": "adrs", "params": self.adrs, "preprocessors": ["none"]},
                {"kind": "majority", "preprocessors": ["none"]},
            ],
        }
        return sweep.build(content, Path(), {self.entry.name: self.dataset})

    def timely(self, slots: int) -> sweep.Sweep:
        """With as many splits as take about half a minute."""
        most = FIXED_TEST_SPLITS if self.entry.test_path else SPLITS
        full = self.with_splits(most)
        per_split = blocks.estimate(full.plan)[1] / most / slots
        repeats = max(int(SECONDS / per_split), MIN_SPLITS)
        if repeats >= most:
            return full
        slow = " For a quicker answer, use --sample." if repeats * per_split > 4 * SECONDS else ""
        log.info(
            "For a table this large, %d splits are used instead of %d, to save time. "
            "--repeats sets their number.%s",
            *(repeats, most, slow),
        )
        return self.with_splits(repeats)
