"""A command on a small table does not wait for what it has no need of."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from bdra import compiled
from tests.tables import students

pytestmark = pytest.mark.slow

SLOW_TO_LOAD = {"numba", "sklearn", "sqlalchemy", "matplotlib"}
TRAIN = "train", "students.csv", "--target", "result", "--method", "adrs", "--out"


def loaded_by(*arguments):
    script = "import sys, bdra_scheduler.cli as c; assert not c.main(); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    return set(printed.splitlines()[-1].split())


@pytest.mark.parametrize("method", ["adrs", "scorecard"])
def test_classify_loads_no_compiler_learner_or_store(bdra, method):
    students().to_csv("students.csv", index=False)
    bdra(*TRAIN, "model.json", "--method", method)
    loaded = loaded_by("classify", "model.json", "students.csv")
    assert "pandas" in loaded
    assert loaded.isdisjoint({*SLOW_TO_LOAD, "scipy.special"})


def test_a_small_train_loads_none_of_them(bdra):
    students(900).to_csv("students.csv", index=False)
    assert loaded_by(*TRAIN, "model.json").isdisjoint(SLOW_TO_LOAD)
    bdra(*TRAIN, "here.json")
    assert Path("model.json").read_bytes() == Path("here.json").read_bytes()


def test_a_first_train_on_a_wider_table_compiles_nothing():
    table = students(900)
    table.assign(**{f"x{n}": table["height"] * n % 7 for n in range(15)}).to_csv("students.csv")
    os.environ["NUMBA_CACHE_DIR"] = str(cache := Path("numba").resolve())
    assert "numba" in loaded_by(*TRAIN, "model.json")
    assert not [*cache.rglob("*.nbc")]


def test_the_images_last_step_compiles_every_kernel():
    script = """
import gc
from bdra import compiled
from bdra_worker import precompile
precompile.main()
kernels = [each for each in gc.get_objects() if type(each) is compiled._Kernel]
print(len(kernels), *(each.__name__ for each in kernels if not each.native.signatures))
"""
    source = "".join(file.read_text() for file in Path(compiled.__file__).parent.rglob("*.py"))
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == [str(source.count("\n@compiled\n"))]
