"""A table whose columns are the samples, as with genes."""

import numpy as np
import pyarrow as pa

from bdra.reading.cells import Cells, Hints
from bdra.reading.layout.layout import NO_HEADER, lay_out
from bdra.reading.limits import check_size


def transposed(cells: Cells, hints: Hints) -> Cells:
    """The first column gives the names, and a header becomes the first column."""
    width = len(cells.lines) + cells.has_header
    check_size(columns=width)
    rows = [
        pa.concat_arrays([pa.array([name] * cells.has_header, pa.string()), cells.text(name)])
        for name in cells.names
    ]
    texts = (row.to_pylist() for row in rows)
    layout = lay_out(enumerate(texts, 1), hints.model_copy(update={"transpose": False}), "column")
    body = pa.concat_arrays([pa.array([], pa.string()), *rows[layout.start - 1 :]])
    columns = [body.take(np.arange(at, len(body), width)) for at in range(width)]
    turned = layout.cells(np.arange(layout.start, len(rows) + 1), columns, ends=False)
    turned.separator, turned.has_row_names = cells.separator, turned.has_header
    turned.notes = [note for note in cells.notes if note != NO_HEADER] + turned.notes
    return turned
