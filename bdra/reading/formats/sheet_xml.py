"""Read what python-calamine does not tell from a workbook's own XML.

That is which cells are shown as percentages and, in OpenDocument, which are merged. Rows and
columns are counted from 0 at the sheet's corner.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and the column of a first cell, and those of a last one."""

_ODS_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
"""Parts of a number format in which a % sign is only shown, and does not multiply by 100."""
_CHUNK_BYTES = 1 << 20


class _Block(NamedTuple):
    """A cell, with all the places that it is repeated in."""

    rows: range
    columns: range
    cell: Element


def is_ods(archive: ZipFile) -> bool:
    return _ODS_CONTENT in archive.namelist()


def may_have_merges(archive: ZipFile) -> bool:
    """Tell it of an Excel workbook. To ask python-calamine would take half as long as reading."""
    members = archive.namelist()
    parts = (member for member in members if member.endswith(".xml"))
    return "xl/workbook.bin" in members or any(_mentions(archive, p, b"mergeCell") for p in parts)


def ods_merged_ranges(archive: ZipFile, sheet: str) -> list[Range]:
    if not _mentions(archive, _ODS_CONTENT, b"-spanned"):
        return []
    ranges = []
    for rows, columns, cell in _ods_blocks(archive, sheet):
        last_row = rows.start + _count(cell, "number-rows-spanned") - 1
        last_column = columns.start + _count(cell, "number-columns-spanned") - 1
        if (last_row, last_column) != (rows.start, columns.start):
            ranges.append(((rows.start, columns.start), (last_row, last_column)))
    return ranges


def percentage_columns(
    archive: ZipFile, sheet: str, sample: Mapping[int, Sequence[int]]
) -> set[int]:
    """Return the columns in which most of the ``sample``, their rows, is shown as percentages."""
    last_row = max((rows[-1] for rows in sample.values()), default=-1)
    find = _ods_percentages if is_ods(archive) else _xlsx_percentages
    counts = dict.fromkeys(sample, 0)
    for rows, columns, _ in find(archive, sheet, last_row):
        for column in columns:
            if column in sample:
                counts[column] += sum(row in rows for row in sample[column])
    return {column for column, count in counts.items() if 2 * count > len(sample[column])}


def _ods_percentages(archive: ZipFile, sheet: str, last_row: int) -> Iterator[_Block]:
    for block in _ods_blocks(archive, sheet):
        if block.rows.start > last_row:
            return
        if block.cell.get(_VALUE_TYPE) == "percentage":
            yield block


def _ods_blocks(archive: ZipFile, sheet: str) -> Iterator[_Block]:
    is_in_sheet = False
    row = 0
    with archive.open(_ODS_CONTENT) as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                if is_in_sheet and event == "end":
                    return
                is_in_sheet = event == "start" and element.get(f"{_TABLE}name") == sheet
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                if is_in_sheet:
                    rows = range(row, row + _count(element, "number-rows-repeated"))
                    columns = range(0)
                    for cell in element:
                        width = _count(cell, "number-columns-repeated")
                        columns = range(columns.stop, columns.stop + width)
                        yield _Block(rows, columns, cell)
                    row = rows.stop
                element.clear()


def _count(element: Element, attribute: str) -> int:
    return int(element.get(_TABLE + attribute, 1))


def _xlsx_percentages(archive: ZipFile, sheet: str, last_row: int) -> Iterator[_Block]:
    styles = _percentage_styles(archive)
    if not styles:
        return
    row = -1
    with archive.open(_sheet_path(archive, sheet)) as content:
        for _, element in ElementTree.iterparse(content):
            if not element.tag.endswith("}row"):
                continue
            # A row or a cell with no address follows the one before it.
            row = int(element.get("r", row + 2)) - 1
            if row > last_row:
                return
            column = -1
            for cell in element:
                column = _column_of(cell.attrib["r"]) if "r" in cell.attrib else column + 1
                if int(cell.get("s", 0)) in styles:
                    yield _Block(range(row, row + 1), range(column, column + 1), cell)
            element.clear()


def _percentage_styles(archive: ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():  # As in .xlsb.
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict(_BUILT_IN_FORMATS)
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[each.get("numFmtId", "")] = each.get("formatCode", "")
    used = (codes.get(each.get("numFmtId", "0"), "") for each in styles.iterfind("{*}cellXfs/*"))
    return {style for style, code in enumerate(used) if "%" in _LITERAL.sub("", code)}


def _sheet_path(archive: ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entry = next(each for each in book.iterfind("{*}sheets/*") if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target.removeprefix("/") if target.startswith(("/", "xl/")) else f"xl/{target}"


def _column_of(address: str) -> int:
    """Return 0 for A7, and 26 for AA7."""
    number = 0
    for letter in address.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _mentions(archive: ZipFile, member: str, word: bytes) -> bool:
    """Tell whether a member has these bytes, far more quickly than parsing would."""
    end = b""
    with archive.open(member) as content:
        while chunk := content.read(_CHUNK_BYTES):
            if word in end + chunk:
                return True
            end = chunk[-len(word) :]
    return False
