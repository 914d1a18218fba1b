"""Every format and saved form of a table. Each function writes it, and gives what to read."""

import csv
import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import xlwt

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def text(name, edit=str, encoding="utf-8", change=lambda table: table, **options):
    def write(table):
        content = edit(change(table).to_csv(**{"index": False, "lineterminator": "\n"} | options))
        Path(name).write_bytes(content.encode(encoding))
        return name

    return write


def by_pandas(name, method, change=lambda table: table, **options):
    def write(table):
        getattr(change(table), method)(name, index=False, **options)
        return name

    return write


def with_floats(table):
    """As pandas leaves integer codes once one is missing."""
    return table.astype({"code": float})


def with_float32(table):
    return table.astype({"size": np.float32, "code": "category", "word": "category"})


def with_units(content):
    header, _, rows = content.partition("\n")
    return f"Made up, for a test\n\n{header}\ncm,items,,,,\n{rows}\n\n"


def as_r(table):
    def cell(value):
        if pd.isna(value):
            return "NA"
        return f'"{value}"' if isinstance(value, str) else str(value).upper()

    rows = [
        table.columns,
        *([str(i + 1), *row] for i, row in enumerate(table.astype(object).values)),
    ]
    Path("r.txt").write_text("".join(" ".join(map(cell, row)) + "\n" for row in rows))
    return "r.txt"


def as_orange(content):
    header, _, rows = content.partition("\n")
    return f"{header}\nc\tc\td\td\td\td\n\t\t\t\t\tclass\n{rows}"


def as_zstd(table):
    Path("t.csv.zst").write_bytes(zstd.compress(table.to_csv(index=False).encode()))
    return "t.csv.zst"


def as_xls(table):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([table.columns, *table.astype(object).to_numpy()]):
        for column, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, column, cell)
    book.save("t.xls")
    return "t.xls"


def as_arff(sparse):
    def write(table):
        cells = table.astype(object).map(lambda v: "?" if pd.isna(v) else f"'{v}'")
        lines = ["@relation t"]
        for name, column in cells.items():
            listed = "{" + ",".join(sorted(set(column) - {"?"})) + "}"
            lines.append(f"@attribute {name} {'numeric' if name in ('size', 'count') else listed}")
        pairs = (",".join(f"{i} {v}" for i, v in enumerate(row)) for row in cells.to_numpy())
        rows = (f"{{{row}}}" for row in pairs) if sparse else map(",".join, cells.to_numpy())
        name = "sparse.arff.gz" if sparse else "dense.arff"
        content = "\n".join([*lines, "@data", *rows]).encode()
        Path(name).write_bytes(gzip.compress(content) if sparse else content)
        return name

    return write


def statistical(name, writer, labelled):
    """These have no Booleans, and some hold text as labelled numbers."""

    def write(table):
        plain = table.astype({"count": float, "code": float, "flag": float})
        plain, options = plain.fillna({"word": ""}), {}
        if labelled:
            codes, words = pd.factorize(table["word"])
            plain["word"] = np.where(codes < 0, np.nan, codes)
            options["variable_value_labels"] = {"word": dict(enumerate(words))}
        writer(plain, name, **options)
        return name

    return write


def as_folder(table):
    Path("folder").mkdir()
    text("folder/0.csv", sep=";", decimal=",")(table[:40])
    text("folder/1.csv.txt", change=with_floats)(table[40:41])
    with_float32(table[41:]).to_parquet("folder/2.parquet", index=False)
    return "folder"


FORMS = {
    "csv": text("t.csv"),
    "codes as floats": text("floats.csv", change=with_floats, na_rep="NA"),
    "European": text("eu.csv", encoding="cp1252", sep=";", decimal=",", lineterminator="\r\n"),
    "Excel's text": text(
        "u.txt", lambda t: t.replace("True", "TRUE").replace("False", "FALSE"), "utf-16", sep="\t"
    ),
    "quoted, with an index": text("q.csv", encoding="utf-8-sig", quoting=csv.QUOTE_ALL, index=True),
    "title and units": text("units.csv", with_units),
    "R": as_r,
    "Orange": text("t.tab", as_orange, sep="\t", na_rep="?"),
    **{each: by_pandas(f"t.csv.{each}", "to_csv") for each in ("gz", "bz2", "xz", "zip", "tar.gz")},
    "zst": as_zstd,
    "xlsx": by_pandas("t.xlsx", "to_excel"),
    "ods": by_pandas("t.ods", "to_excel"),
    "xls": as_xls,
    "Parquet": by_pandas("t.parquet", "to_parquet", row_group_size=30),
    "Parquet, narrow": by_pandas("n.parquet", "to_parquet", with_float32),
    "ARFF": as_arff(sparse=False),
    "sparse ARFF": as_arff(sparse=True),
    "SPSS": statistical("t.sav", pyreadstat.write_sav, labelled=True),
    "Stata": statistical("t.dta", pyreadstat.write_dta, labelled=True),
    "SAS": statistical("t.xpt", pyreadstat.write_xport, labelled=False),
    "folder": as_folder,
    "pandas": with_floats,
    "polars": lambda table: pl.from_pandas(with_float32(table).astype({"code": "Int64"})),
    "Arrow": pa.Table.from_pandas,
}
