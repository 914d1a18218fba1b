import html
import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from bdra.evaluation.statistics import friedman
from bdra_scheduler.planning import ladder
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.report.terminal import as_text
from tests.tables import ADRS_AND_PCA, ANN, model, students, write_sweep

pytestmark = pytest.mark.usefixtures("inline")

AWKWARD = ["<b>x</b>", "=1+1", "50%_a&b", "$x$", "[red]\x1b[2J"]


def page(name="s"):
    return html.unescape(Path(f"{name}-report/report.html").read_text())


@pytest.mark.slow
def test_the_json_follows_from_the_export_by_the_stated_formulas(bdra):
    configs = "configs = [{ momentum = 0.1 }, { momentum = 0.9 }]\n"
    sweep = write_sweep(
        ADRS_AND_PCA + ANN + configs + model("adrs") + model("majority"), resampling="repeats = 12"
    )
    found = bdra("run", sweep, "--json").json
    rows = bdra("export", "s").csv.assign(method=lambda t: t["preprocessor"] + "+" + t["model"])
    errors = rows.pivot_table("error", "iteration", "method")

    def interval(values, overlap):
        scale = np.sqrt((1 / 12 + overlap) * values.var())
        return np.array(stats.t.interval(0.95, 11, values.mean(), scale))

    for method in found["methods"][:2]:
        values = errors[f"{method['preprocessor']}+{method['model']}"]
        assert method["error"] == pytest.approx(values.mean())
        assert method["ci"] == pytest.approx(interval(values, 20 / 180).clip(0))
        assert method["plain_ci"] == pytest.approx(interval(values, 0).clip(0))
    assert {frozenset((p["a"], p["b"])) for p in found["pairs"]} == {
        frozenset(pair) for pair in combinations(errors, 2)
    }
    for pair in found["pairs"]:
        differences = errors[pair["a"]] - errors[pair["b"]]
        t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 12 * 20 / 180)
        assert pair["p"] == pytest.approx(2 * stats.t.sf(abs(t), 11) if differences.any() else 1)
        better = pair["a"] if differences.mean() < 0 else pair["b"]
        assert pair["winner"] == (better if pair["p_holm"] < 0.05 else None)
    assert any(pair["winner"] for pair in found["pairs"])


@pytest.mark.parametrize(
    ("metric", "score"),
    [
        ("balanced-error", lambda t: 1 - metrics.balanced_accuracy_score(t.label, t.prediction)),
        ("macro-f1", lambda t: metrics.f1_score(t.label, t.prediction, average="macro")),
        ("auc", lambda t: metrics.roc_auc_score(t.label == "pass", t.score_pass)),
    ],
)
@pytest.mark.slow
@pytest.mark.libraries
def test_other_metrics_come_from_the_stored_scores(bdra, metric, score):
    bdra("run", write_sweep(model("adrs")))
    [found] = bdra("report", "s", "--metric", metric, "--json").json["methods"]
    by_split = bdra("export", "s", "--predictions").csv.groupby("iteration")
    assert found["value"] == pytest.approx(np.mean([score(part) for _, part in by_split]))


@pytest.mark.slow
def test_a_metric_is_pooled_and_untested_where_test_parts_lack_a_class(bdra):
    sweep = write_sweep(
        model("adrs") + model("majority"), resampling="repeats = 9\ntest_fraction = 0.005"
    )
    found = bdra("run", sweep, "--metric", "balanced-error", "--json").json
    assert (found["pairs"][0]["p"], found["methods"][0]["value_ci"]) == (1, None)
    assert "pooled" in page()
    assert "test part is tiny" in page()


@pytest.mark.libraries
def test_friedmans_test_matches_demsar_and_scipy():
    published = friedman(np.array([3.143, 2.000, 2.893, 1.964]), 14)
    found = published.chi_squared, published.f, published.critical_difference
    assert found == pytest.approx((9.28, 3.69, 1.25), abs=0.01)
    errors = np.random.default_rng(0).random((12, 5))
    ours = friedman(stats.rankdata(errors, axis=1).mean(axis=0), 12)
    assert ours.chi_squared == pytest.approx(stats.friedmanchisquare(*errors.T).statistic)


def test_a_report_across_data_sets_opens_offline_without_errors(bdra, browser):
    for seed in range(7):
        students(seed=seed).to_csv(f"set{seed}.csv", index=False)
    more = "".join(f'[[datasets]]\npath = "set{i}.csv"\ntarget = "result"\n' for i in range(7))
    methods = model("adrs") + model("majority") + model("ann", epochs=20)
    found = bdra("run", write_sweep(methods, data=more), "--json").json

    means = pd.DataFrame(found["methods"]).pivot_table("error", "dataset", "model")
    pair = found["across"]["pairs"][0]
    assert pair["p"] == pytest.approx(stats.wilcoxon(means["adrs"], means["majority"]).pvalue)
    assert (pair["a"], pair["b"], pair["winner"]) == ("none+adrs", "none+majority", "none+adrs")
    for pair in found["across"]["pairs"]:
        won = [p["winner"] for p in found["pairs"] if (p["a"], p["b"]) == (pair["a"], pair["b"])]
        counts = [won.count(winner) for winner in (pair["a"], None, pair["b"])]
        assert [pair["wins"], pair["ties"], pair["losses"]] == counts
    assert all(any(each[key] for each in found["across"]["pairs"]) for key in ("wins", "ties"))

    tab, trouble, address = browser.new_context(offline=True).new_page(), [], Path.cwd().as_uri()
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", trouble.append)
    tab.on("request", lambda r: r.url.startswith((address, "data:")) or trouble.append(r.url))
    Path("s-report/report.html").rename("alone.html")
    tab.goto(f"{address}/alone.html")
    assert tab.inner_text("h1") == found["verdict"][0]
    assert tab.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True, True]
    assert trouble == []
    assert Path("s-report/figures/critical-difference.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_it_warns_of_twins_until_they_are_grouped(bdra):
    pd.concat([students(100)] * 2).to_csv("students.csv", index=False)
    assert 'group = "duplicates"' in bdra("run", write_sweep(model("adrs"))).err
    assert "twin" not in bdra("run", write_sweep(model("adrs"), data='group = "duplicates"')).err


def test_it_warns_of_diverged_networks_and_of_being_no_better_than_the_majority(bdra):
    bdra("run", write_sweep(model("ann", learning_rate=1e300, epochs=5)))
    assert "Networks diverged, and predict the majority: 6 of none+ann" in page()
    assert "always predicting the commonest class: none+ann on students" in page()


def test_too_few_splits_name_no_winner(bdra):
    sweep = write_sweep(model("adrs") + model("majority"), resampling="repeats = 4")
    [pair] = bdra("run", sweep, "--json").json["pairs"]
    assert (pair["p"], pair["winner"]) == (1, None)
    assert "fewer than 5 splits" in page()


@pytest.mark.slow
@pytest.mark.libraries
def test_users_text_stays_text_everywhere(bdra):
    table = students().replace({"pass": "=1+1", "fail": "$x$"})
    table.set_axis(["<b>x</b>", "50%_a&b", "h", "result"], axis=1).to_csv(
        "students.csv", index=False
    )
    names = (name.replace("\x1b", "") for name in AWKWARD)
    methods = "".join(f"{model('adrs', bins=4 + i)}name = '{n}'\n" for i, n in enumerate(names))

    terminal = bdra("run", write_sweep(methods)).out

    assert "<b>x" not in Path("s-report/report.html").read_text()
    figure = "".join(ElementTree.parse("s-report/figures/means.svg").getroot().itertext())
    for name in [*AWKWARD[:4], "[red]"]:
        assert all(name in text for text in (terminal, page(), figure))
    latex = Path("s-report/tables/errors.tex").read_text()
    assert all(text in latex for text in (r"50\%\_a\&b", r"\$x\$", r"\textless{}b\textgreater{}"))
    sheets = [file.read_text() for file in Path("s-report/tables").glob("*.csv")]
    sheets += [bdra("export", "s").out, bdra("export", "s", "--predictions").out]
    assert not re.search(r'(?m)(^|,)"?=', "".join(sheets))
    assert ",'=1+1," in sheets[-1]


@pytest.mark.torch
def test_a_grid_over_energy_answers_how_far_pca_can_reduce(bdra):
    Path("s.toml").write_text(
        'datasets = [{ name = "sklearn-digits" }]\n[resampling]\nrepeats = 5\n'
        '[[preprocessors]]\nkind = "pca"\nparams = { scale = false }\n'
        "grid = { energy = [0.1, 0.9, 1] }\n"
        + model("mlp", layers=[32], epochs=12, learning_rate=0.02)
    )
    found = bdra("run", "s.toml", "--json", "--tolerance", 3).json

    [answer] = found["energy"]
    assert (answer["method"], answer["dimensions"]) == ("pca[energy=0.9]+mlp", 21)
    sizes, errors = pd.DataFrame(found["methods"])[["n_features", "error"]].T.to_numpy()
    line = stats.linregress(np.log(sizes), 1 - errors)
    assert answer["fit"] == pytest.approx([line.slope, line.intercept])
    assert "21 of 64 dimensions" in found["verdict"][0]
    drawn = {file.stem for file in Path("s-report/figures").glob("*.svg")}
    assert drawn >= {"accuracy-dimensions", "variance", "learning-curves"}


@pytest.mark.slow
def test_compare_needs_no_other_flag(bdra, monkeypatch):
    monkeypatch.setattr(ladder, "BUDGET", 1)
    students().to_csv("my class.csv", sep=";", decimal=",", index=False)
    done = bdra("compare", "my class.csv", "--target", "Result", "--json")
    assert "The methods race on 200 rows" in done.err
    assert [f"{each['preprocessor']}+{each['model']}" for each in done.json["methods"]] == [
        *("adrs+ann", "pca+ann", "none+ann", "none+adrs", "none+majority"),
        *("none+logistic", "none+forest", "none+boosting", "none+scorecard"),
    ]
    assert "hours >= " in page("my class")
    assert "seed 0" in Path("my class-report/methods.txt").read_text()


@pytest.mark.slow
def test_leave_one_out_names_no_winner_among_guesses_on_equal_classes(bdra):
    students(40).assign(result=["a", "b"] * 20).to_csv("students.csv", index=False)
    methods = model("majority") + model("sklearn.tree.DecisionTreeClassifier")
    [pair] = bdra("run", write_sweep(methods, resampling='kind = "loo"'), "--json").json["pairs"]
    assert (pair["difference"] > 0.3, pair["winner"]) == (True, None)
    assert "too high" in bdra("evaluate", "students.csv", "--target=result", "--method=adrs").err


@pytest.mark.slow
def test_a_few_groups_repeated_are_no_evidence(bdra):
    sweep = write_sweep(model("adrs") + model("majority"), data='group = "activity"')
    [pair] = bdra("run", sweep, "--json").json["pairs"]
    assert "fewer than 5 groups" in pair["untested"]


@pytest.mark.slow
def test_compare_keeps_the_sweep_and_the_report_of_another_file_of_that_name(bdra):
    for seed, folder in enumerate(("north", "south")):
        Path(folder).mkdir()
        students(60 + seed, seed).to_csv(f"{folder}/t.csv", index=False)
    flags = "--target", "result", "--repeats"
    assert "--name" not in bdra("compare", "north/t.csv", *flags, 1).err
    assert "--name" not in bdra("compare", "north/t.csv", *flags, 2).err
    report = Path("t-report/report.html").read_text()
    for _ in range(2):
        assert "The report is t-2-report" in bdra("compare", "south/t.csv", *flags, 1).err
    assert Path("t-report/report.html").read_text() == report
    for name, rows in (("t", 60), ("t-2", 61)):
        assert set(bdra("export", name).csv.eval("n_train + n_test")) == {rows}

    told = bdra("compare", "south/t.csv", *flags, 1, "--name", "t").err
    assert re.search(r"Warning: This replaces the sweep 't'.*60 rows.*--name", told)
    assert set(bdra("export", "t").csv.eval("n_train + n_test")) == {61}


def test_compare_stores_nothing_for_a_question_that_it_refuses(bdra):
    students().to_csv("t.csv", index=False)
    for flags in (["--group", "result"], ["--name", "a/b"], ["--bins", 1]):
        bdra("compare", "t.csv", "--target", "result", *flags, status=2)
    assert not Path("bdra.db").exists()


@pytest.mark.parametrize(
    ("kind", "heading"), [("lasso", "The features kept"), ("adrs", "What ADRS found")]
)
def test_kept_features_are_credited_to_adrs_only_if_it_was_run(bdra, inline, kind, heading):
    methods = f'[[preprocessors]]\nkind = "{kind}"\n[[models]]\nkind = "logistic"\n'
    bdra("run", write_sweep(methods, resampling="repeats = 2"))
    report = Path("s-report/report.html").read_text()
    assert f"{heading} in students" in report
    assert ("ADRS" in report) == (kind == "adrs")


def test_a_table_with_long_words_fits_a_terminal_in_one_piece():
    rule = "district in {" + ", ".join(f"district {n}" for n in range(20)) + "}"
    headings = ["rule", "points for a long class name", "rate of a long class name"]

    lines = as_text(Sheet("A card", headings, [["base", "+1", "5%"], [rule, "-2", "7%"]])).split(
        "\n"
    )

    assert max(map(len, lines)) <= 100
    [base] = (at for at, line in enumerate(lines) if line.startswith("base"))
    assert lines[base].split() == ["base", "+1", "5%"]
    assert not lines[base + 1].strip(), "Rows that wrap are set apart."
    assert lines[base + 2].split()[-2:] == ["-2", "7%"]
