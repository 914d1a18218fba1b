"""Tables and sweep files that tests make for themselves."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd


def students(n=200, seed=0, noise=0.05):
    """A student passes with 5 hours or more, or as a tutor or TA."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "hours": random.uniform(0, 10, n).round(1),
            "activity": random.choice(["Club", "None", "TA", "Tutor"], n),
            "height": random.normal(170, 9, n).round(2),
        }
    )
    passes = (table["hours"] >= 5) | table["activity"].isin(["TA", "Tutor"])
    return table.assign(result=np.where(passes ^ (random.random(n) < noise), "pass", "fail"))


ANN = '[[models]]\nkind = "ann"\nparams = { epochs = 100 }\n'
ADRS_AND_PCA = '[[preprocessors]]\nkind = "adrs"\n[[preprocessors]]\nkind = "pca"\n'


def write_sweep(methods=ADRS_AND_PCA + ANN, *, name="s", resampling="repeats = 6", data=""):
    if not Path("students.csv").exists():
        students().to_csv("students.csv", index=False)
    path = Path(f"{name}.toml")
    path.write_text(
        f'name = "{name}"\n[resampling]\n{resampling}\n'
        f'[[datasets]]\npath = "students.csv"\ntarget = "result"\n{data}\n{methods}'
    )
    return path


def model(kind, **params):
    values = ", ".join(f"{key} = {value!r}" for key, value in params.items())
    return f'[[models]]\nkind = "{kind}"\nparams = {{ {values} }}\n'


def with_gaps(table, seed=0, share=0.1):
    """The last column, which is the target, gets none."""
    gaps = np.random.default_rng(seed).random(table.shape) < share
    gaps[:, -1] = False
    return table.mask(gaps)


def customers(n=600, seed=0, classes=2):
    """Every kind of column matters: slopes, a threshold, categories, a Boolean and a pair."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "fee": random.normal(0, 30, n).round(2),
            "calls": random.poisson(2, n),
            "plan": random.choice(["basic", "Bare", "it's plus", "pro", "7"], n),
            "paperless": random.random(n) < 0.4,
            "noise": random.random(n).round(3),
        }
    )
    risk = table["fee"] / 15 + 3 * table["plan"].isin(["basic", "7"]) - 3 * table["paperless"]
    risk += 4 * ((table["calls"] > 2) & (table["fee"] < 0)) + random.logistic(size=n) / 2
    names = ["stayed", "left", "moved", "paused", "sued"][:classes]
    return table.assign(outcome=pd.qcut(risk, classes, names).astype(str))


def rare(n=4000, seed=0):
    """About 4% are fraud."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"amount": random.normal(size=n).round(2), "abroad": random.choice(["y", "n", "n"], n)}
    )
    rate = 1 / (1 + np.exp(4.5 - 1.2 * table["amount"] - 1.5 * (table["abroad"] == "y")))
    return table.assign(fraud=(random.random(n) < rate).astype(int))


def monk():
    """All 432 cases of MONK's first problem."""
    cases = itertools.product(*(range(1, size + 1) for size in (3, 3, 2, 3, 4, 2)))
    table = pd.DataFrame(cases, columns=[f"a{i}" for i in range(1, 7)])
    return table, (table["a1"] == table["a2"]) | (table["a5"] == 1)


def as_arff(table):
    """For columns of numbers and of single words."""
    kinds = {
        name: "numeric" if column.dtype.kind in "if" else f"{{{','.join(sorted(set(column)))}}}"
        for name, column in table.items()
    }
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    return f"@relation table\n{header}@data\n{table.to_csv(index=False, header=False)}"


def houses(n=600, seed=0, noise=8000):
    """The price follows the area, more steeply in new houses, and the district."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "area": random.uniform(40, 220, n).round(),
            "built": random.integers(1900, 2020, n),
            "district": random.choice(["harbour", "hills", "old town", "plain", "suburb"], n),
            "noise": random.normal(size=n).round(2),
        }
    )
    price = 41_000 + (900 + 500 * (table["built"] >= 1980)) * (table["area"] - 40)
    price += 38_000 * table["district"].isin(["harbour", "old town"])
    return table.assign(price=(price + random.normal(0, noise, n)).round())


def sales(n=1500, seed=0):
    """Skewed, since each column multiplies, and so does the noise."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size": random.uniform(0, 10, n).round(1),
            "season": random.choice(["high", "low", "mid"], n),
            "offer": random.integers(0, 2, n),
        }
    )
    rate = 20 * 1.3 ** table["size"] * table["season"].map({"high": 2.5, "mid": 1, "low": 0.5})
    return table.assign(sold=(rate * 1.8 ** table["offer"] * random.gamma(40, 1 / 40, n)).round(1))


def tickets(n=1500, seed=0):
    """The class follows the weekend, a recent start, and a word."""
    random = np.random.default_rng(seed)
    opened = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 10**6, n), "min")
    days = random.integers(1, 700, n)
    usual = ["my", "bill", "is", "wrong", "and", "the", "app", "can't", "start", "Größe", "thanks"]
    notes = [[*random.choice(usual, random.integers(4, 12))] for _ in range(n)]
    is_angry = random.random(n) < 0.3
    for note in (notes[at] for at in np.flatnonzero(is_angry)):
        note.insert(random.integers(len(note)), random.choice(["refund", "Refund,", "REFUND!"]))
    odds = -3.0 + 4 * is_angry + 4 * (opened.day_of_week >= 5) + 4 * (days < 100)
    table = pd.DataFrame(
        {
            "opened": opened.as_unit("us"),
            "signup": (opened.normalize() - pd.to_timedelta(days, "D")).as_unit("us"),
            "note": [" ".join(note) for note in notes],
            "y": np.where(random.logistic(size=n) < odds, "yes", "no"),
        }
    )
    table.attrs["least_error"] = np.mean((odds > 0) != (table["y"] == "yes"))
    return table


def jobs(n=6000, seed=0):
    """Each of 600 titles has a rate of its own, and those of seniors are higher."""
    fixed, random = np.random.default_rng(0), np.random.default_rng(seed + 1)
    ranks = fixed.choice(["Senior", "Junior", "Lead"], 600)
    titles = np.array([f"{rank} clerk {number}" for number, rank in enumerate(ranks)], object)
    odds = fixed.normal(0, 2.5, 600) + 2 * (ranks == "Senior") - 0.7
    drawn = random.integers(0, 600, n)
    is_yes = random.logistic(size=n) < odds[drawn]
    return pd.DataFrame({"job": titles[drawn], "y": np.where(is_yes, "yes", "no")})


def without_promise(model):
    """A model's file, given as its text or its path. The promise depends on how it was tested."""
    content = json.loads(model if isinstance(model, str) else model.read_text())
    assert content.pop("promise")
    return content
