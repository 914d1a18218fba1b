"""The choice of a reader, by what the file starts with."""

import gzip
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from bdra.errors import InputError
from bdra.reading.delimited import open_delimited
from bdra.reading.files import encoding_of, open_bytes, survey
from bdra.reading.frame import open_frame
from bdra.reading.parquet import open_parquet
from bdra.reading.source import Source
from bdra.reading.weka import open_arff
from bdra.reading.workbook import open_workbook

PARQUET_SIGNATURE = b"PAR1\x15"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_source(
    table: Any,
    sheet: str | int | None,
    header: bool | None,
    encoding: str | None,
    known: Collection[str] = (),
) -> Source:
    """Open a path or a DataFrame. ``known`` are names that its header is expected to have."""
    if not isinstance(table, str | os.PathLike):
        if (sheet, header, encoding) != (None, None, None):
            raise InputError("sheet, header and encoding are for files. Leave them out.")
        return open_frame(table)
    path = Path(table)
    with open_bytes(path) as stream:
        start = stream.read(1 << 16)
    if isinstance(stream, gzip.GzipFile) and start.startswith(
        (*WORKBOOK_SIGNATURES, PARQUET_SIGNATURE)
    ):
        raise InputError("it is a gzipped workbook or Parquet file. Unpack it first.")
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if start.startswith(WORKBOOK_SIGNATURES) or ".xlsx" in suffixes[-1:]:
        return open_workbook(path, sheet, header, known)
    if sheet is not None:
        raise InputError("it is not a workbook, so it has no sheets. Leave out --sheet.")
    if start.startswith(PARQUET_SIGNATURE) or ".parquet" in suffixes[-1:]:
        return open_parquet(path)
    sample = survey(path)
    encoding = encoding or encoding_of(sample)
    if ".arff" in suffixes[-2:] or re.search(rb"(?im)^@relation\s", start):
        source = open_arff(path, encoding)
    else:
        source = open_delimited(path, encoding, header, known)
    if encoding != "utf-8":
        source.notes.insert(0, f"Read the text as {encoding}.")
    return source
