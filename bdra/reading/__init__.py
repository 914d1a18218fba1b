"""The one way in for every table.

    files -> formats (a reader each) -> Cells -> Schema -> numbers and categories

A reader gives `Cells`: typed columns, or text where the format has no types. `selection` infers
a `Schema` from the training table, and that reads every later file, shard and DataFrame.
"""

from bdra.reading.labelled import read_labelled
from bdra.reading.tables import read_table

__all__ = ["read_labelled", "read_table"]
