"""Numbers and lists, as every message and table words them."""

from collections.abc import Sequence


def percent(share: float, digits: int = 1) -> str:
    return f"{100 * share:.{digits}f}"


def span(interval: tuple[float, float] | None) -> str:
    return "" if interval is None else f"{percent(interval[0])} to {percent(interval[1])}"


def p_value(p: float) -> str:
    """Never rounded across 0.05."""
    if p < 0.001:
        return "<0.001"
    return f"{min(p, 0.049):.3f}" if p < 0.05 else f"{p:.{3 if p < 0.1 else 2}f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def capitalized(text: str) -> str:
    """Return text with a capital first letter. Unlike `str.capitalize`, it keeps AUC as it is."""
    return text[:1].upper() + text[1:]


def with_article(phrase: str) -> str:
    """For a metric's title. RMSE, MAE and R² are spoken letter by letter."""
    return f"{'an' if phrase[0] in 'aeAMR' else 'a'} {phrase}"


def counted(n: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if n == 1 else f"{n:,} {plural or noun + 's'}"


def joined(words: Sequence[str], most: int = 6) -> str:
    shown = [*words[:most], f"{len(words) - most} more"] if len(words) > most + 1 else words
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
