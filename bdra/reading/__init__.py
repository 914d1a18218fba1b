"""The one way in for every table.

    source -> files -> formats -> layout -> Cells -> schema -> numbers and categories

A `source` finds and opens its `files`. Each of the `formats` has a reader, which gives `Cells`:
typed columns, or text where the format has no types. In text and workbooks, `layout` first finds
the table among titles and totals. A `schema` is inferred from the training table, and reads every
later file, shard and DataFrame.
"""

from bdra.reading.labelled import read_labelled
from bdra.reading.tables import read_table

__all__ = ["read_labelled", "read_table"]
