"""Name the columns from a header of two rows: questions above, and their parts below."""

from collections.abc import Sequence
from itertools import zip_longest

from bdra.reading.cells import Hints
from bdra.reading.layout.header import (
    CAPTION_ROWS,
    OF_SURVEYMONKEY,
    Row,
    caption_evidence,
    is_caption,
    is_header,
)
from bdra.reading.names import column_names, fold
from bdra.reading.numerals import is_numeral


def find(head: Sequence[Row], top: int, hints: Hints) -> int | None:
    """Return where a header of two rows starts, or None.

    ``top`` is the first row below the title, but either of the two can look like a title.
    """
    for height in range(max(top - 2, 0), min(top + 1, len(head) - 1)):
        upper, *rows = head[height : height + CAPTION_ROWS]
        is_remark = upper[0].endswith(":") or upper[0].startswith("#")
        if len(upper) < len(rows[0]) or is_remark:
            continue
        if _start_with_both(_used_columns([upper, *rows]), top - height, hints):
            return height
    return None


def _start_with_both(rows: Sequence[Row], n_titles: int, hints: Hints) -> bool:
    """Tell whether the first two rows are the header. ``n_titles`` of them look like titles."""
    upper, lower, *below = rows
    names, grouped = _joined(upper, lower)
    known = {fold(name) for name in hints.known}
    matches = set(hints.known).intersection(names)
    matches_of_upper = set(hints.known).intersection(column_names(upper))
    if matches - {*lower, *matches_of_upper} and len(matches) >= len(matches_of_upper):
        return True
    if n_titles:
        tells_apart = all(lower) and len(set(lower)) == len(lower)
        if tells_apart or sum(map(bool, upper)) < 2:
            return False
        if n_titles == 1 and all(names) and is_header(lower, below, known):
            return True
    if not grouped or matches_of_upper - set(upper):  # As column3, if training had one row.
        return False
    starts_header = bool(n_titles) or hints.header or is_header(upper, rows[1:], known)
    return starts_header and _is_lower_row(upper, lower, below, grouped, hints)


def header(upper: Row, lower: Row, hints: Hints) -> list[str]:
    """Return the names. One of its two cells can name the target, or a saved model's column."""
    names, _ = _joined(upper, lower)
    wanted = set(map(fold, hints.known)) - set(map(fold, names))
    spellings = zip(column_names(upper), column_names(lower), names, strict=True)
    return [
        next((each for each in alone if fold(each) in wanted), name) for *alone, name in spellings
    ]


def _used_columns(rows: Sequence[Row]) -> list[Row]:
    used = [column for column in zip_longest(*rows, fillvalue="") if any(column)]
    return [list(row) for row in zip(*used, strict=True)]


def _joined(upper: Row, lower: Row) -> tuple[list[str], set[int]]:
    """Return each column's two cells as one name, and the columns that share a question."""
    questions = list(upper)
    grouped = set()
    for at in range(1, len(upper)):
        question = questions[at - 1]
        if question and upper[at] in ("", question) and lower[at - 1] and lower[at]:
            questions[at] = question
            grouped |= {at - 1, at}
    names = [
        question if part in (question, *OF_SURVEYMONKEY) else f"{question} {part}".strip()
        for question, part in zip(questions, lower, strict=True)
    ]
    return names, grouped


def _is_lower_row(
    upper: Row, lower: Row, below: Sequence[Row], grouped: set[int], hints: Hints
) -> bool:
    """Tell whether a row is a caption, or else the only one that is empty outside the groups."""
    if upper in below:  # A later section repeats both rows.
        below = below[: below.index(upper)]
    telling = list(lower)
    for at in grouped:
        # A ticked box is written as its own name, so there a repeat is no sign of data.
        if {row[at] for row in below} <= {"", lower[at]} and not is_numeral(lower[at]):
            telling[at] = ""
    if is_caption(column_names(upper), [telling, *below], hints):
        return True
    if any(caption_evidence(telling[at], [row[at] for row in below]) == "data" for at in grouped):
        return False
    outside = [at for at in range(len(upper)) if at not in grouped]
    has_values = [any(row[at] for at in outside) for row in [lower, *below]]
    return bool(below) and not has_values[0] and all(has_values[1:])
