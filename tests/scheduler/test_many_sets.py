import re
from pathlib import Path

import pytest

from bdra import InputError
from bdra_scheduler import run_sweep
from bdra_scheduler.planning import sweep
from tests.tables import as_arff, students

pytestmark = pytest.mark.usefixtures("inline")

EACH = 'each = "sets/*.arff"\ntarget = "last"\n'
MAJORITY = '[[models]]\nkind = "majority"\n'


def write_sets(n):
    Path("sets").mkdir()
    for seed in range(n):
        Path(f"sets/set{seed:02}.arff").write_text(as_arff(students(40, seed)))


def write(entry=EACH, top=""):
    Path("s.toml").write_text(f"{top}[resampling]\nrepeats = 2\n[[datasets]]\n{entry}{MAJORITY}")
    return "s.toml"


def spoil():
    Path("sets/<b>cut.arff").write_text(as_arff(students(40))[:-12])
    Path("sets/empty.arff").touch()


@pytest.mark.slow
@pytest.mark.libraries
def test_thirty_files_and_two_models_take_under_ten_lines_and_give_a_short_report(bdra):
    write_sets(30)
    text = f'[[datasets]]\n{EACH}\n{MAJORITY}\n[[models]]\nkind = "logistic"\n'
    assert len(text.splitlines()) < 10
    Path("s.toml").write_text(text)

    done = bdra("run", "s.toml", "--repeats", 2)

    assert "Across 30 data sets, none+logistic is better than none+majority." in done.out
    assert re.search(r"Ranks over 30 data sets\n.*\n.*\nnone\+logistic +1\.", done.out)
    assert len(done.out.splitlines()) + len(done.err.splitlines()) < 25
    page = Path("s-report/report.html").read_text()
    unfolded = re.sub(r"(?s)<details.*?</details>", "", page)
    assert re.findall("<h[23]>(.*?)<", unfolded) == [
        *("Across data sets", "Ranks over 30 data sets", "Across 30 data sets")
    ]
    assert "set29" in page
    assert "set29" not in unfolded


@pytest.mark.slow
def test_one_method_on_many_sets_gets_one_sentence_and_each_warning_once(bdra):
    for seed in range(21):
        students(40, seed).reset_index(names="id").to_csv(f"t{seed}.csv", index=False)
    entry = 'each = "*.csv"\ntarget = "last"\n'
    [warning] = bdra("check", write(entry)).err.splitlines()
    assert "t0, t1, t10, t11, t12, t13 and 15 more: Left out 'id'" in warning
    [sentence] = bdra("run", "s.toml", "--repeats", 1).out.splitlines()
    assert sentence.startswith("Across 21 data sets, none+majority has a mean error of")


def test_files_are_found_from_the_sweeps_folder_and_share_the_entrys_keys():
    Path("a [b]/sets/deep").mkdir(parents=True)
    for name in ("sets/z.1.csv", "sets/deep/a.csv", "sets/._z.1.csv"):
        students(40).to_csv(f"a [b]/{name}", index=False)
    entry = 'each = "sets/**/*.csv"\ntarget = "last"\ndrop = ["height"]\n'
    found = sweep.load(Path(write(entry)).rename("a [b]/s.toml")).plan.datasets
    assert [(each.name, each.features) for each in found] == [
        (name, ["hours", "activity"]) for name in ("a", "z.1")
    ]


@pytest.mark.parametrize(
    ("name", "classes"), [("first", ["fail", "pass"]), ("last", ["a", "last"])]
)
def test_last_is_the_last_column_unless_one_has_that_name(name, classes):
    table = students(40)
    table.insert(0, name, ["a", "last"] * 20)
    table.to_csv("t.csv", index=False)
    [found] = sweep.load(write('path = "t.csv"\ntarget = "last"\n')).plan.datasets
    assert [*found.classes] == classes


def test_every_unreadable_file_is_named_before_any_work(bdra):
    write_sets(2)
    spoil()
    heading, cut, empty, advice = bdra("run", write(), status=2).err.splitlines()
    assert heading == "bdra: s.toml: 2 data sets cannot be used:"
    assert "cut.arff: line 46 does not have one value for each" in cut
    assert "empty.arff" in empty
    assert "skip_unreadable = true" in advice
    assert not Path("bdra.db").exists()


@pytest.mark.parametrize("where", ["entry", "top"])
@pytest.mark.slow
def test_skipped_files_are_named_at_once_and_in_later_reports(bdra, where):
    write_sets(2)
    spoil()
    line = "skip_unreadable = true\n"
    file = write(EACH + line) if where == "entry" else write(top=line)
    assert len(re.findall(r"Skipped .*(cut|empty)\.arff", bdra("check", file).err)) == 2
    bdra("run", file)
    found = bdra("report", "s", "--json").json
    assert [each["dataset"] for each in found["methods"]] == ["set00", "set01"]
    assert sum(each.startswith("Skipped") for each in found["warnings"]) == 2
    assert "&lt;b&gt;cut.arff" in Path("s-report/report.html").read_text()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('each = "stes/*"\ntarget = "last"\n', "each = 'stes/*' matches no file"),
        ('each = "sets/*"\n', 'the key "target" is missing'),
        ('each = "sets/*"\ntarget = "nothing"\n', "there is no column 'nothing'"),
        ('each = "**/set00.*"\ntarget = "last"\n', "would both be called 'set00'"),
        (EACH + 'path = "set00.csv"\n', 'both "each" and "path"'),
        (EACH + 'name = "all"\n', 'the key "name" is for one data set'),
        (EACH + "dorp = [1]\n", "unknown key 'dorp'"),
        ("each = 3\n", "each must be a pattern"),
        ('openml = "iris"\n', "openml must be a data set's id"),
    ],
)
@pytest.mark.many_cases
def test_a_wrong_entry_is_refused_even_where_files_may_be_skipped(bdra, entry, message):
    write_sets(1)
    Path("set00.csv").touch()
    assert message in bdra("check", write(entry, "skip_unreadable = true\n"), status=2).err


def test_from_python_a_pattern_may_be_a_path():
    write_sets(1)
    spoil()
    entry = {"each": Path("sets") / "*.arff", "target": "last"}
    with pytest.raises(InputError, match="2 data sets cannot be used"):
        run_sweep({"datasets": [entry], "models": [{"kind": "majority"}]})
