"""What was understood of a table, to be told to the user before any work starts."""

from collections.abc import Mapping
from dataclasses import dataclass

from bdra.reading.labelled import Labelled


@dataclass(frozen=True)
class Description:
    name: str
    class_rows: Mapping[str, int]
    numeric: list[str]
    categorical: list[str]
    missing_cells: int | None
    """None if they were not counted."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, name: str, labelled: Labelled) -> "Description":
        class_rows = labelled.labels.value_counts(sort=False).to_dict()
        return cls.of_head(name, labelled, class_rows, int(labelled.features.isna().sum().sum()))

    @classmethod
    def of_head(
        cls, name: str, head: Labelled, class_rows: Mapping[str, int], missing_cells: int | None
    ) -> "Description":
        """For large data: ``head`` is the first rows, and the counts are of all."""
        types = head.features.dtypes.items()
        numeric = {column: dtype == "float64" for column, dtype in types}
        return cls(
            name,
            class_rows,
            [column for column in numeric if numeric[column]],
            [column for column in numeric if not numeric[column]],
            missing_cells,
            head.notes,
            head.warnings,
        )
