"""ARFF files, dense or sparse."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import arff
import numpy as np
import pyarrow as pa

from bdra.errors import InputError
from bdra.reading.files import open_text
from bdra.reading.limits import check_size
from bdra.reading.names import column_names
from bdra.reading.source import Source

FAULTS = {
    arff.BadDataFormat: "does not have one value for each attribute",
    arff.BadNominalValue: "has a value that its attribute does not list",
    arff.BadNumericalValue: "has a word in a numeric attribute",
    arff.BadAttributeName: "repeats an attribute's name",
    arff.BadAttributeType: "declares a type other than numeric, nominal, string or date",
}
DECLARATION = re.compile(r"""(?i)\s*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(.*?)\s*$""")


def open_arff(path: Path, encoding: str) -> Source:
    line = 0

    def counted(texts: Iterable[str]) -> Iterator[str]:
        nonlocal line
        for text in texts:
            line += 1
            yield _decodable(text)

    lines, rows = [], []
    with open_text(path, encoding) as stream:
        try:
            file = arff.load(counted(stream), return_type=arff.DENSE_GEN)
            for row in file["data"]:
                lines.append(line)
                rows.append(row)
                check_size(rows=len(rows), columns=len(row))
        except (InputError, UnicodeError):
            raise
        except (arff.ArffException, ValueError) as error:
            fault = FAULTS.get(type(error), "is not valid ARFF")
            raise InputError(f"line {line} {fault}. Mend it, or save the table as CSV.") from None
    names = column_names(name for name, _ in file["attributes"])
    kinds = [kind for _, kind in file["attributes"]]
    nominal = {name for name, kind in zip(names, kinds, strict=True) if isinstance(kind, list)}
    columns = [pa.array(cells) for cells in zip(*rows, strict=True)]
    columns = [cells.cast(pa.string()) for cells in columns]
    blocks = [(np.array(lines), columns)] if rows else []
    return Source(names, lambda: iter(blocks), categorical=nominal)


def _decodable(text: str) -> str:
    """liac-arff refuses dates and tabs after a keyword, and cuts the fraction off an integer."""
    if not (declared := DECLARATION.match(text)):
        return re.sub(r"(?i)^\s*@relation\b.*", "@relation table", text)
    kind = re.sub(r"(?i)^date\b.*", "string", declared[2])
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    return f"@attribute {declared[1]} {kind}"
