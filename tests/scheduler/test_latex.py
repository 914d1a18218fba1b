"""The tables compile whatever they hold, and stay on the page."""

import subprocess
from pathlib import Path

import pytest

from bdra_scheduler.report.sheet import Sheet, Strong, to_latex
from tests.conftest import require_program

NAMES = [
    "Größe",
    "Łódź",
    "Жарко",
    "面积",
    "Δt ≥ 5 €",
    "«ðœ»",
    "e\u0301",
    "🙂",
    "50%_a&b",
    "[x]*",
    "a\uff05b",
]
EVERY_LETTER = ["".join(map(chr, range(start, start + 16))) for start in range(32, 400, 16)]
SHEETS = {
    "names": Sheet("Größe, 面积 & $x$", ["名", "n"], [[name, Strong(name)] for name in NAMES]),
    "letters": Sheet("Letters", ["Name"], [[letters] for letters in EVERY_LETTER]),
    "wide": Sheet("Wide", [f"method {i}" for i in range(30)], [["12.5 ± 1.0"] * 30] * 3),
    "wordy": Sheet("Wordy", ["a", "b"], [["long words " * 9] * 2], words=2),
    "long": Sheet("Long", ["a", "b"], [["x", "1"]] * 2500, note="A long note. " * 20),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SHEETS)
def test_a_table_compiles_and_fits(name):
    Path("table.tex").write_text(to_latex(SHEETS[name]), "utf-8")
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{table}\end{document}"
    )
    command = [require_program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout


def test_no_cell_is_lost_between_the_parts():
    rows = [[f"r{row}", *(f"c{row}x{column}y" for column in range(20))] for row in range(70)]
    written = to_latex(Sheet("Parts", ["name", *["heading"] * 20], rows))
    assert written.count(r"\begin{table}") == 6
    assert all(written.count(cell) == 1 for row in rows for cell in row[1:])


def test_a_name_is_kept_as_written_beside_its_latin_letters():
    assert r"Größe \bdraname{Жар}{Zhar}" in to_latex(Sheet("", ["a"], [["Größe Жар"]]))
