"""A fit over shards is the in-memory fit, however the rows are divided."""

import json
import os
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bdra import InputError
from bdra.data.dataset import Dataset
from bdra.data.target import Target
from bdra.evaluation import promising
from bdra.large import fitting, passes, tables
from bdra.large.cache import Cache
from bdra.large.dataset import HoldOut
from bdra.methods.adrs import bins
from bdra.methods.adrs.fitting import ADRSParameters
from bdra.methods.pipeline import Pipeline
from bdra.methods.scorecard import fitting as scorecard
from bdra.models import inputs
from bdra.reading import read_labelled, source
from bdra.reading.cells import Hints
from bdra.reading.formats import text as text_format
from bdra.reading.source import Source

NAMES = ("criterion", "direction", "technique", "missing")
SETTINGS = [
    dict(zip(NAMES, values, strict=True))
    for values in product(
        ("evidence", "error"),
        ("forward", "backward"),
        ("winding", "sequential"),
        ("pseudo-bin", "mean-field"),
    )
]


def random_table(seed, n=600):
    """With an XOR, gaps, a rare value, an empty column, and some rows that have no label."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "a": random.normal(size=n).round(2),
            "b": random.random(n).round(3),
            "kind": random.choice(list("pqrstuvw"), n),
            "rare": np.where(np.arange(n) % 97 == 5, 7.5, 0.0),
            "empty": np.nan,
        }
    )
    label = ((table["a"] > 0) ^ (table["b"] > 0.5)) + table["kind"].isin(["p", "u"]) * (seed % 2)
    table["y"] = np.where(random.random(n) < 0.1, "odd", "class " + label.astype(int).astype(str))
    table.loc[table["rare"] > 0, "y"] = "odd"
    return table.mask(random.random(table.shape) < [0.1, 0, 0.1, 0, 0, 0.02])


def write_parts(table, cuts, suffix="parquet"):
    folder = Path(f"parts-{len(list(Path().glob('parts-*')))}")
    folder.mkdir()
    for number, (start, stop) in enumerate(zip([0, *cuts], [*cuts, len(table)], strict=True)):
        write = getattr(table[start:stop], f"to_{suffix.partition('.')[0]}")
        write(folder / f"{number:03}.{suffix}", index=False)
    return str(folder)


def workers(n, limit=1e9):
    """Deals the parts out among ``n`` tasks."""

    def ask(asked, parts):
        groups = [[parts[i] for i in group] for group in np.array_split(range(len(parts)), n)]
        cache = Cache(Path("cache"), limit)
        return asked.add(passes.run(asked, group, cache) for group in groups if group)

    return ask


def pipeline(method):
    return (
        Pipeline.parse(method)
        if isinstance(method, str)
        else Pipeline.parse("adrs", {"adrs": dict(method)})
    )


def by_shards(place, method="adrs", ask=None, **chosen):
    table, ask = Source(place), ask or workers(2)
    reading, _ = fitting.inspect(table, "y", Hints(), **chosen)
    shards = fitting.count_labels(ask, reading, table.shards, declared_classes=False)
    return fitting.fit(ask, shards, pipeline(method), {})[0]


def in_memory(table, method="adrs"):
    table.to_parquet("whole.parquet", index=False)
    return fit_labelled(read_labelled("whole.parquet", "y"), method)


def fit_labelled(data, method="adrs"):
    fitted = promising.fit(pipeline(method), Dataset.of(data.features, Target.of(data.labels)))
    return fitted.reading(data.schema, text_labels=False)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.many_cases
@pytest.mark.libraries
@pytest.mark.usefixtures("no_promise")  # It would be from a sample.
def test_any_shards_and_workers_give_the_in_memory_card(seed, monkeypatch):
    monkeypatch.setattr(scorecard, "SAMPLE_ROWS", 1000 if seed else 10**6)
    monkeypatch.setattr(scorecard, "LEAST_SAMPLE", 100)
    monkeypatch.setattr(inputs, "SAMPLE_ROWS", 500)
    random, table, kinds = np.random.default_rng(seed), random_table(seed, 3000), []
    table = table.sort_values("y") if seed == 3 else table
    place = write_parts(
        table, sorted(random.choice(3000, 4, replace=False)), ["csv", "parquet"][seed % 2]
    )

    def ask(asked, parts):
        kinds.append(asked.kind)
        return workers(seed + 1)(asked, parts)

    found = by_shards(place, "scorecard", ask)
    assert found.to_json() == in_memory(table, "scorecard").to_json()
    assert {"a", "b"} <= set(found.selected_features_)
    assert ("sum" in kinds) == bool(seed)
    assert len(kinds) < 20


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda s: "-".join(s.values()))
@pytest.mark.many_cases
@pytest.mark.usefixtures("no_promise")
def test_any_shards_and_workers_give_the_in_memory_classifier(setting, monkeypatch):
    monkeypatch.setattr(bins, "SAMPLE_ROWS", 100)  # So that the percentiles are a sample's.
    monkeypatch.setattr(tables, "SURVEY_CELLS", 300)  # Three features in a round.
    monkeypatch.setattr(tables, "SAMPLE_ROWS", 100)
    parameters = ADRSParameters(bins=4, **setting)
    for seed in (2 * SETTINGS.index(setting), 2 * SETTINGS.index(setting) + 1):
        random, table = np.random.default_rng(seed), random_table(seed)
        table = table.sort_values("y") if seed % 3 == 0 else table
        cuts = sorted(random.choice(range(1, len(table)), random.integers(0, 6), replace=False))
        place = write_parts(table, cuts, random.choice(["parquet", "csv", "csv.gz"]))
        found = by_shards(place, parameters, workers(random.integers(1, 5)))
        assert found.to_json() == in_memory(table, parameters).to_json(), seed
        assert len(found.selected_features_) > 1, seed  # Two empty tables would be equal too.


@pytest.mark.parametrize("group_rows", [7, 250, 10_000])
@pytest.mark.slow
@pytest.mark.libraries
def test_one_parquet_file_is_cut_by_rows_whatever_its_groups(monkeypatch, group_rows):
    monkeypatch.setattr(source, "SHARD_CELLS", 500)
    table = random_table(1)
    table.to_parquet("one.parquet", index=False, row_group_size=group_rows)
    assert len(Source("one.parquet").shards) > 3
    assert by_shards("one.parquet").to_json() == in_memory(table).to_json()


@pytest.mark.parametrize("name", ["one.csv", "one.csv.gz"])
@pytest.mark.slow
def test_one_text_file_is_cut_between_rows_and_keeps_its_layout(monkeypatch, name):
    monkeypatch.setattr(source, "SHARD_BYTES", 3000)
    monkeypatch.setattr(text_format, "PIECE_BYTES", 1000)
    table = random_table(1).replace({"p": "two\nlines", "q": 'a "quote"', "r": "Total", "s": "é"})
    table.to_csv(name, index=False, sep=";", decimal=",", encoding="cp1252")
    assert len(Source(name).shards) > 3
    expected = json.loads(in_memory(table).to_json())
    expected["schema"]["decimal_mark"] = ","
    assert json.loads(by_shards(name).to_json()) == expected


def test_an_error_in_a_late_shard_has_its_file_and_line(monkeypatch):
    monkeypatch.setattr(source, "SHARD_BYTES", 3000)
    monkeypatch.setattr(text_format, "PIECE_BYTES", 1000)
    table = random_table(0).astype({"b": object})
    table.loc[500, "b"] = "oops"
    table.to_csv("one.csv", index=False)
    with pytest.raises(InputError, match=r"one\.csv: line 502 has 'oops' .*--categorical"):
        by_shards("one.csv")
    monkeypatch.setattr(source, "HEAD_ROWS", 100)
    with pytest.raises(InputError, match=r"one\.csv: line 502 has 'oops'"):
        by_shards("one.csv")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:-9]), "the Parquet file is damaged"),
        (lambda file: pd.read_parquet(file).drop(columns="b").to_parquet(file), ".*lacks 'b'"),
        (lambda file: pd.read_parquet(file).assign(z=1).to_parquet(file), ".*has 'z'"),
    ],
)
def test_a_bad_shard_is_named(monkeypatch, spoil, message):
    monkeypatch.setattr(source, "HEAD_ROWS", 100)
    place = write_parts(random_table(0), [200, 400])
    spoil(Path(place, "001.parquet"))
    with pytest.raises(InputError, match=rf"001\.parquet: {message}"):
        by_shards(place)


@pytest.mark.parametrize(
    ("change", "message"), [(os.remove, "No such file"), (os.utime, "changed")]
)
def test_a_shard_that_changes_between_rounds_is_named_though_it_is_cached(change, message):
    place, asked = write_parts(random_table(0), [200, 400]), []

    def ask(*question):
        asked.append(question)
        if len(asked) == 4:
            change(f"{place}/002.parquet")
        return workers(2)(*question)

    with pytest.raises(InputError, match=rf"002\.parquet: .*{message}"):
        by_shards(place, ask=ask)
    assert len(list(Path("cache").rglob("*.npy"))) == 3


def test_the_cache_keeps_to_its_limit_and_may_be_damaged():
    table = random_table(0)
    place, expected = write_parts(table, [200, 400]), in_memory(table).to_json()
    assert by_shards(place, ask=workers(2, limit=3000)).to_json() == expected
    [file] = Path("cache").rglob("*.npy")
    file.write_bytes(file.read_bytes()[:200])
    assert by_shards(place).to_json() == expected


def test_a_backward_search_that_is_too_large_is_refused_before_any_pass(monkeypatch):
    monkeypatch.setattr(tables, "MAX_COUNTS", 10_000)
    _, head = fitting.inspect(Source(write_parts(random_table(0), [])), "y", Hints())
    with pytest.raises(InputError, match="Use --direction forward"):
        tables.check_first_rows(head.features, ADRSParameters(direction="backward"))


def test_a_hold_out_is_exact_and_the_same_for_any_shards():
    hold_out, n = HoldOut(size=20_001, seed=3), 200_000
    whole, _ = hold_out.mark(0, n, n)
    assert whole.sum() == 20_001
    for start, stop in ((0, 10), (65_536, 65_537), (60_000, 140_000), (199_999, n)):
        marks, before = hold_out.mark(start, stop, n)
        assert (marks == whole[start:stop]).all()
        assert before == whole[:start].sum()


def test_a_folder_leaves_out_only_records_and_says_what_else_it_does():
    place = write_parts(random_table(0), [300])
    for name in ("_SUCCESS", ".001.parquet.crc", "notes.md"):
        Path(place, name).write_text("x")
    folder, glob = Source(place), Source(f"{place}/*.parquet")
    assert (len(folder.files), "notes.md" in folder.warnings[0]) == (2, True)
    assert (glob.files, glob.warnings) == (folder.files, [])


def test_symbolic_links_are_followed():
    table = random_table(0)
    place = Path(write_parts(table, [200, 400]))
    Path("elsewhere").mkdir()
    (place / "001.parquet").symlink_to((place / "001.parquet").rename("kept").resolve())
    assert by_shards(f"{place}/*.parquet").to_json() == in_memory(table).to_json()
    (place / "002.parquet").rename("elsewhere/a.parquet")
    (place / "002").symlink_to(Path("elsewhere").resolve())
    assert by_shards(str(place)).to_json() == in_memory(table).to_json()


def read_parts(*texts):
    Path("parts").mkdir()
    for number, text in enumerate(texts):
        Path(f"parts/{number}.csv").write_text("k,x,y\n" + text)
    table = Source("parts")
    reading, _ = fitting.inspect(table, "y", Hints())
    return pd.concat([reading.read(shard, {"x": ()})[0] for shard in table.shards])["x"].tolist()


def test_every_shard_is_read_as_the_first_and_loses_no_row():
    first = 'a,"1,5",p\nb,"2,25",q\nb,3,q\ntotal,4,p\n'
    assert read_parts(first, "", 'a,"1,125",p\n') == [1.5, 2.25, 3, 4, 1.125]


def test_another_unit_in_a_later_shard_is_refused(monkeypatch):
    monkeypatch.setattr(source, "HEAD_ROWS", 2)
    with pytest.raises(InputError, match=r"1\.csv: line 2 has '3 lb'"):
        read_parts("a,1 kg,p\nb,2 kg,q\n", "a,3 lb,p\n")


def test_a_category_that_shards_spell_differently_is_one(monkeypatch):
    monkeypatch.setattr(source, "HEAD_ROWS", 10)
    Path("parts").mkdir()
    for part, zero in enumerate([".0", ""]):
        rows = "".join(f"{i % 3}{zero},{i % 3 == 1}\n" for i in range(30))
        Path(f"parts/{part}.csv").write_text("code,y\n" + (rows.upper() if part else rows))
    found = by_shards("parts", categorical=["code"])
    assert found.model.features[0].bins.categories == ("0", "1", "2")
    assert found.model.counts.tolist() == [[40, 0], [0, 20]]
