"""Keep what a release stores: python -m tests.release.store_fixtures NAME

Do it once for each new format version. What is kept is never written again. It uses only the
command line, so with an earlier release's packages on PYTHONPATH it keeps that release's files.
"""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import sqlalchemy as sa

from tests.servers import Postgres, find_program, wait_for
from tests.tables import ADRS_AND_PCA, ANN, houses, jobs, model, students, tickets, write_sweep

BDRA = [sys.executable, "-m", "bdra_scheduler"]
FIT = ["train", "/proc/self/cwd/parts", "--target=result", "--method=adrs", "--out=fit.json"]
"""A fit is of files at one place and time. This place is the same wherever the folder is."""

METHODS = {
    "card": "scorecard",
    "logistic": "adrs[output=onehot]+logistic",
    "forest": "forest[trees=3]",
    "boosting": "boosting[rounds=3]",
    "ann": "pca+ann[epochs=100]",
    "mlp": "mlp[layers=[4],epochs=20]",
    "minibatch": "minibatch[layers=[4]]",
    "majority": "majority",
}
NUMBER_METHODS = {
    "number-card": "scorecard[form=add]",
    "number-card-multiplying": "scorecard[form=multiply]",
    "number-linear": "pca+linear",
    "number-forest": "forest[trees=3]",
    "number-boosting": "boosting[rounds=3]",
    "number-mean": "mean",
}

DERIVED_METHODS = {
    "scaled-card": ["--pdo=20", "--monotone=wait=up", "--require=wait", "--positive=yes"],
    "words": ["--method=logistic"],
    "recalibrated": ["--method=boosting[rounds=3]"],
}

_ESTIMATOR = """import os
import time

import numpy as np

fits = []


class Nearest:
    def fit(self, x, y):
        fits.append(len(y))
        if "HOLD" in os.environ and len(fits) > 4:
            open("held", "w").close()
            time.sleep(600)
        self.means = np.array([x[y == k].mean(axis=0) for k in range(y.max() + 1)])

    def predict(self, x):
        return ((x[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)
"""


def date_the_parts():
    for part in Path("parts").iterdir():
        os.utime(part, (1_700_000_000, 1_700_000_000))


def write_inputs():
    table = students(80)
    table.loc[::9, "activity"] = None
    table.to_csv("students.csv", index=False)
    Path("parts").mkdir()
    for part in range(3):
        students(60, seed=part).to_csv(f"parts/{part}.csv", index=False)
    date_the_parts()
    Path("nearest.py").write_text(_ESTIMATOR)
    write_sweep(ADRS_AND_PCA + ANN + model("adrs"))
    methods = ADRS_AND_PCA + model("adrs", bins=8) + model("nearest.Nearest")
    write_sweep(methods, name="unfinished", resampling="repeats = 8")


def bdra(*arguments, to=None):
    printed = subprocess.check_output([*BDRA, *arguments])
    if to:
        Path(to).write_bytes(printed)


def train_every_kind():
    Path("methods").mkdir()
    for name, method in METHODS.items():
        flags = "--method", method, "--cost", "fail=2", "--out", f"methods/{name}.json"
        bdra("train", "students.csv", "--target", "result", *flags)
        bdra("classify", f"methods/{name}.json", "students.csv", to=f"methods/{name}.csv")


def train_for_a_number():
    Path("numbers").mkdir()
    table = houses(200)
    table.to_csv("numbers/houses.csv", index=False)
    table[:10].to_csv("numbers/new.csv", index=False)
    for name, method in NUMBER_METHODS.items():
        flags = "--method", method, "--out", f"numbers/{name}.json"
        bdra("train", "numbers/houses.csv", "--target", "price", *flags)
        bdra("predict", f"numbers/{name}.json", "numbers/new.csv", to=f"numbers/{name}.csv")
    Path("numbers/houses.csv").unlink()


def train_on_dates_and_text():
    """With a scale, directions, a rate and a recalibration too."""
    Path("derived").mkdir()
    table = tickets(600).assign(job=jobs(3000)["job"][:600], wait=range(600))
    table.to_csv("derived/all.csv", index=False)
    table[:10].to_csv("derived/new.csv", index=False)
    for name, flags in DERIVED_METHODS.items():
        model = f"derived/{name}.json"
        bdra(
            "train",
            "derived/all.csv",
            "--target=y",
            "--time=none",
            "--use=wait,job",
            *flags,
            "--out",
            model,
        )
        if name == "recalibrated":
            bdra("validate", model, "derived/all.csv", "--save", model)
        bdra("predict", model, "derived/new.csv", "--reasons=2", to=f"derived/{name}.csv")
    Path("derived/all.csv").unlink()


def kill(arguments, when, **settings):
    with subprocess.Popen([*BDRA, *arguments, "--jobs", "1"], env=os.environ | settings) as running:
        try:
            wait_for(when, pause=0.001)
        finally:
            running.kill()


def fill(url, suffix):
    """A finished sweep, and a sweep and a distributed fit that were killed half way."""
    os.environ["BDRA_DB"] = url
    bdra("migrate")
    bdra("run", "s.toml")
    bdra("export", "s", to=f"export{suffix}.csv")
    bdra("report", "s", "--json", to=f"report{suffix}.json")
    kill(["run", "unfinished.toml"], Path("held").exists, HOLD="1")
    Path("held").unlink()
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        kill(FIT, lambda: connection.scalar(sa.text("SELECT max(round) FROM tasks")) >= 3)
    assert not Path("fit.json").exists()


def finish():
    """What this release makes of the unfinished work."""
    os.environ["BDRA_DB"] = "sqlite:///bdra.db"
    bdra("run", "unfinished.toml")
    bdra("export", "unfinished", "--predictions", to="finished.csv")
    bdra(*FIT)
    bdra("classify", "fit.json", "students.csv", to="fit-classified.csv")


def main(kept):
    os.environ |= {"BDRA_OWNER": "analyst", "PYTHONDONTWRITEBYTECODE": "1"}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        bdra("train", "students.csv", "--target=result", "--method=adrs", "--out=model.json")
        bdra("classify", "model.json", "students.csv", to="classified.csv")
        train_every_kind()
        train_for_a_number()
        train_on_dates_and_text()
        fill("sqlite:///bdra.db", "")
        with contextlib.closing(sqlite3.connect("bdra.db")) as database:
            database.execute("VACUUM INTO 'results.sqlite'")
        with contextlib.closing(Postgres()) as server:
            fill(url := server.new_database(), "-postgresql")
            dump = [find_program("pg_dump"), "--no-owner", "--file", "postgresql.sql"]
            subprocess.run([*dump, url.replace("+psycopg", "")], check=True)
        finish()
        shutil.copytree(".", kept, ignore=shutil.ignore_patterns("bdra.db*", "*-report"))


if __name__ == "__main__":
    main(Path(__file__).resolve().with_name("stored") / sys.argv[1])
