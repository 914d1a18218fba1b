"""A data set as a sweep holds it, and as it travels through the database."""

import hashlib
import io
import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from bdra.arrays import Floats, Ints
from bdra.data.weights import as_cases


@dataclass(frozen=True, eq=False)
class Dataset:
    features: pd.DataFrame
    """Every column is ``float64``, or ``category`` with text categories."""
    classes: tuple[str, ...]
    labels: Ints
    """Each row's place in ``classes``."""
    groups: Ints
    """Numbered from 0. A group is never split, and by default each row is one."""
    fixed_test_rows: int = 0
    """If not 0, this many rows at the end are the test part of every split."""
    weights: Floats | None = None
    """As they were given. All are above 0."""
    costs: tuple[float, ...] = ()
    """Of missing a row of each class, if they differ."""

    def take(self, rows: Ints) -> "Dataset":
        """These rows, with every class, and the groups numbered anew."""
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        weights = None if self.weights is None else self.weights[rows]
        return Dataset(
            self.features.take(rows),
            self.classes,
            self.labels[rows],
            groups,
            0,
            weights,
            self.costs,
        )

    def without_fixed_test(self) -> "Dataset":
        """The rows that are trained on, and the classes that those have."""
        if not self.fixed_test_rows:
            return self
        return self.take(np.arange(len(self.labels) - self.fixed_test_rows)).with_own_classes()

    def with_own_classes(self) -> "Dataset":
        present, labels = np.unique(self.labels, return_inverse=True)
        classes, costs = (
            tuple(each[k] for k in present if each) for each in (self.classes, self.costs)
        )
        return replace(self, classes=classes, labels=labels, costs=costs)

    @property
    def class_rows(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.labels, minlength=len(self.classes)).tolist())

    @property
    def cases(self) -> Floats | None:
        """What each row counts for in a fit."""
        return None if self.weights is None else as_cases(self.weights)

    def digest(self) -> str:
        """A hash of the content alone, which no library's version or file format enters."""
        digest = hashlib.sha256(json.dumps([self.classes, self.fixed_test_rows]).encode())
        digest.update(self.labels.astype("<i8").tobytes() + self.groups.astype("<i8").tobytes())
        for name, column in self.features.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                categories, values = column.cat.categories.tolist(), column.cat.codes.to_numpy()
            else:
                categories, values = None, column.to_numpy()
            digest.update(json.dumps([name, categories]).encode())
            digest.update(np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes())
        if self.weights is not None:
            digest.update(b"weights" + self.weights.astype("<f8").tobytes())
        if self.costs:
            digest.update(json.dumps({"costs": self.costs}).encode())
        return digest.hexdigest()

    def to_parquet(self) -> bytes:
        """Columns go by position, so no feature's name can clash with the labels'."""
        columns = [self.labels, self.groups, *(column for _, column in self.features.items())]
        columns += [] if self.weights is None else [self.weights]
        about = {
            "features": self.features.columns.tolist(),
            "classes": self.classes,
            "fixed_test_rows": self.fixed_test_rows,
            "costs": self.costs,
        }
        table = pa.table(
            [pa.array(column) for column in columns],
            names=[str(place) for place in range(len(columns))],
            metadata={"bdra": json.dumps(about)},
        )
        file = io.BytesIO()
        pq.write_table(table, file, compression="zstd")
        return file.getvalue()

    @classmethod
    def from_parquet(cls, content: bytes) -> "Dataset":
        file = pq.ParquetFile(pa.BufferReader(content))
        about = json.loads(file.schema_arrow.metadata[b"bdra"])
        labels, groups = map(np.array, file.read(["0", "1"], use_threads=False).columns)
        # Arrow's own pool would hold on to the table's memory when it is no longer used.
        names, end = file.schema_arrow.names, 2 + len(about["features"])
        weights = np.array(file.read(names[end:])[0]) if names[end:] else None
        features = file.read(names[2:end]).to_pandas(pa.system_memory_pool())
        # Looking a name up is several times as quick among objects as among Arrow's strings.
        features.columns = pd.Index(about["features"], object)
        for name, column in features.select_dtypes(exclude="float64").items():
            coded = column.astype("category").cat  # Parquet forgets that of an empty column.
            features[name] = coded.rename_categories(coded.categories.astype(object))
        pa.default_memory_pool().release_unused()
        return cls(
            features,
            tuple(about["classes"]),
            labels,
            groups,
            about["fixed_test_rows"],
            weights,
            tuple(about.get("costs", ())),
        )
