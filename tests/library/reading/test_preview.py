from pathlib import Path

from bdra.reading import read_labelled
from bdra.reading.cells import Hints
from bdra.reading.source import Source
from bdra.reading.tables import preview
from tests.tables import students, with_gaps


def test_it_tells_what_training_will_understand_and_goes_past_a_bad_column():
    table = with_gaps(students(40)).assign(id=range(40), day="2024-01-31", fee=[*range(39), "free"])
    Path("a.csv").write_text("My students\n\n" + table.to_csv(index=False, sep=";", decimal=","))

    found = preview(Source("a.csv"), Hints())

    columns = {each.name: each for each in found.columns}
    assert (found.rows, found.is_whole, [*columns]) == (40, True, [*table])
    for feature in (trained := read_labelled("a.csv", "result", drop=["fee"])).schema.features:
        assert columns[feature.name].kind == feature.kind
        assert columns[feature.name].missing == trained.features[feature.name].isna().sum()
    assert (columns["id"].reason, columns["day"].kind) == ("row numbers", "dates")
    assert (columns["fee"].kind, "'free'" in columns["fee"].reason) == ("unreadable", True)
    assert (columns["result"].classes, columns["height"].classes) == (["fail", "pass"], [])
    assert columns["height"].cells[1] == str(table["height"][1]).replace(".", ",")
    assert set(found.notes) == set(trained.notes)
