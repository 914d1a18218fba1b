"""Read LIBSVM and SVMlight files: a label, then ``index:value`` for each value that is not 0."""

import io
import re

import numpy as np
import pyarrow as pa

from bdra.errors import InputError
from bdra.reading.cells import Cells, Hints
from bdra.reading.files import Opened
from bdra.reading.formats.text import Decoder
from bdra.reading.limits import check_size, check_stream

_NUMBER = r"[-+]?(?:[\d.]++(?:e[-+]?\d++)?|nan|inf)"
_PAIR = rf"[ \t]++(?:qid|\d{{1,9}}):{_NUMBER}"
_ROW = re.compile(rf"(?i){_NUMBER}(?:{_PAIR})*+")
START = rf"(?i)(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+|{_NUMBER}\s*?[\r\n])*+[-+\d.,]++{_PAIR}\s".encode()


def read(source: Opened, hints: Hints) -> Cells:
    """Return the columns ``label``, then ``feature1`` and so on by index."""
    from sklearn.datasets import load_svmlight_file

    check_stream(source.stream)
    decoder = Decoder(hints.encoding)
    text = decoder.text(source.stream.read())
    check_size(rows=text.count("\n"))
    rows = (line.partition("#")[0].strip() for line in text.split("\n"))
    by_line = {line: row for line, row in enumerate(rows, 1) if row}
    for line, row in by_line.items():
        if not _ROW.fullmatch(row):
            raise InputError(f"line {line} is not one label, then pairs such as 3:0.5. Mend it.")
    try:
        content = io.BytesIO("\n".join(by_line.values()).encode())
        sparse, _ = load_svmlight_file(content, zero_based=True)
    except ValueError as error:
        raise InputError(f"it is not valid LIBSVM ({error}). Mend it.") from None
    # A later file does not mention the features that are 0 in all of its rows.
    known = [int(name[7:]) for name in hints.known if re.fullmatch(r"feature\d{1,9}", name)]
    first = 0 if 0 in known or (sparse.indices == 0).any() else 1
    stop = max([sparse.shape[1], *(index + 1 for index in known)])
    check_size(rows=len(by_line), columns=stop - first + 1)
    sparse.resize(len(by_line), stop)
    dense = sparse.toarray(order="F")
    columns = {"label": pa.array([row.split(None, 1)[0] for row in by_line.values()], pa.string())}
    columns |= {f"feature{index}": pa.array(dense[:, index]) for index in range(first, stop)}
    lines = np.array(list(by_line), np.int64)
    return Cells(columns, lines, "line", has_integers=False, notes=decoder.notes)
