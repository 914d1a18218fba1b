"""The look that all figures share."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import matplotlib as mpl
from matplotlib.figure import Figure

from bdra_scheduler.report.escaping import for_terminal

INK = "#1c2430"
ACCENT = "#1f5fbf"
MUTED = "#7b8494"
GRID = "#e3e6eb"
WIDTH = 8.0
_LONGEST_NAME = 64


@dataclass(frozen=True)
class Picture:
    name: str
    """The stem of its files' names."""
    caption: str
    figure: Figure

    @cached_property
    def svg(self) -> bytes:
        written = io.BytesIO()
        self.figure.savefig(written, format="svg", metadata={"Date": None})
        self.figure.set_layout_engine("none")  # It is laid out now, for any other format too.
        return written.getvalue()


@contextlib.contextmanager
def style() -> Iterator[None]:
    settings = {
        "text.parse_math": False,  # A column may be called $x$.
        "svg.fonttype": "none",
        "svg.hashsalt": "bdra",
        "pdf.fonttype": 42,  # Publishers refuse type 3.
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.axisbelow": True,
        "grid.color": GRID,
        "legend.frameon": False,
        "text.color": INK,
        "figure.constrained_layout.use": True,
    }
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(settings)  # type: ignore[arg-type]
        # The page's own fonts show such a character. Only the PDF lacks it.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def label(name: str) -> str:
    """Return a name for a figure, with its middle cut out if it is long."""
    text = for_terminal(name)
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[: half - 1]}…{text[-half:]}"
