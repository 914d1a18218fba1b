"""Keep users' text as text, wherever it goes. Jinja does this for HTML, and `sql` for SQL."""

import re
import unicodedata

from anyascii import anyascii

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*([=@]|[-+]+[^-+])|[\t\r]")
_HARMLESS = re.compile(
    r"""(?ix)
    [-+] (\d+[.,]?\d*|[.,]\d+) e[-+]\d+ %?
    # Signs alone, as in +/-.
    | [-+] [-+/ ]*
    # Words and numbers with no operator or bracket, and no name of a cell or a truth value.
    | [-+] (?!.*\b([a-z]{1,3}\$?\d|(true|false)\b)) [\w .,%°$€£¥]+
    # A telephone number. Two numbers with no operator between them make no formula.
    | \+ (?=.*[\d)][ ]+[\d(]) [-\d ().]+
    """
)
"""What starts as a formula does, but can neither calculate, call a function nor read a cell."""
_BEYOND_PDFLATEX = re.compile("([^ -~±À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]+)")
"""Characters that pdfLaTeX's default fonts may lack."""
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # After a line break it would open an option, as a star would be one.
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
    }
)


def for_terminal(text: str) -> str:
    """Spell out control characters, so that they cannot move the cursor or set colours."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def for_spreadsheet(text: str) -> str:
    """Put an apostrophe before what would run as a formula. ``-1`` and ``+ve`` would not."""
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def for_latex(text: str) -> str:
    """Escape text, and give each run of letters that pdfLaTeX lacks a Latin spelling too."""
    pieces = _BEYOND_PDFLATEX.split(unicodedata.normalize("NFC", for_terminal(text)))
    return "".join(
        rf"\bdraname{{{piece}}}{{{anyascii(piece).translate(_LATEX)}}}"
        if place % 2
        else piece.translate(_LATEX)
        for place, piece in enumerate(pieces)
    )


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|$&~]|<(?![ =])", r"\\\g<0>", for_terminal(text))
