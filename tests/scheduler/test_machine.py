"""What depends on the machine: its terminal, its graphics card and where it keeps packages."""

import io
import os
import sys
from pathlib import Path

import pandas as pd

from bdra.methods import user_code
from bdra_scheduler.report.csv_output import write_csv


def test_csv_is_exact_in_a_file_and_harmless_on_a_terminal():
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    frame, file, terminal = pd.DataFrame({"p_\x1b[2J": ["\x1b[2J"]}), io.BytesIO(), Terminal()
    for each in (file, terminal):
        write_csv([frame], each)
    assert file.getvalue() == b"p_\x1b[2J\n\x1b[2J\n"
    assert terminal.getvalue() == rb"p_\x1b[2J" + b"\n" + rb"\x1b[2J" + b"\n"


def test_doctor_names_a_graphics_card_that_is_not_used(bdra):
    (driver := Path("nvidia-smi")).write_text("#!/bin/sh\necho 'Card 9000'\n")
    driver.chmod(0o755)
    os.environ["PATH"] = f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}"
    assert "Card 9000 is not used" in bdra("doctor").out


def test_a_library_in_dist_packages_has_its_release_as_its_version():
    (folder := Path("dist-packages/library")).mkdir(parents=True)
    (folder / "__init__.py").write_text("__version__ = '1.2'\n")
    sys.path.append(str(folder.parent.resolve()))
    assert user_code.version("library") == "1.2"
