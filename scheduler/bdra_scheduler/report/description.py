"""What was understood of a table, in words."""

from typing import TYPE_CHECKING

from bdra_scheduler.wording import counted, joined

if TYPE_CHECKING:
    from bdra_scheduler.planning.description import Description


def lines(table: "Description") -> list[str]:
    n_features = len(table.numeric) + len(table.categorical)
    size = [counted(sum(table.class_rows.values()), "row"), counted(n_features, "feature")]
    size += [] if table.missing_cells is None else [counted(table.missing_cells, "missing cell")]
    lists = {
        "Numeric": table.numeric,
        "Categorical": table.categorical,
        "Classes": [f"{label} ({n:,})" for label, n in table.class_rows.items()],
    }
    return [
        f"{table.name}: {', '.join(size)}.",
        *(f"  {title} ({len(each)}): {joined(each, 12)}." for title, each in lists.items() if each),
        *(f"  {note}" for note in table.notes),
    ]
