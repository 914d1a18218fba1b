"""On a page, a message names the form's fields and stands beside the one that it is about."""

import pytest

from bdra.errors import InputError, at
from bdra.messages import Message, Option
from bdra_scheduler.report.plain_words import plainly
from bdra_scheduler.web.options import flags_of
from bdra_scheduler.web.pages import words


@pytest.mark.parametrize(
    ("option", "spelled"),
    [
        (Option("use"), "“Keep”"),
        (Option("drop", "--time"), "“Leave out” the value “--time”"),
        (Option("group", "duplicates"), "“Group” the value “Identical rows”"),
        (Option("transpose", True), "“Each case is” the value “A column”"),
        (Option("max_cells", 9), "“Max cells” the value “9”"),
    ],
)
def test_an_option_is_spelled_as_its_field(option, spelled):
    stored = Message("Column '--drop': give ", option, ".").dump()
    assert plainly(stored) == f"Column '--drop': give {spelled}."


def test_a_message_stands_beside_its_field_without_its_place():
    with pytest.raises(InputError) as raised, at("t.csv"), at("time", option="time"):
        raise InputError("every row has the same.")
    assert words.beside(raised.value.message, "t.csv", "") == {"time": "Every row has the same."}
    assert words.beside(Message("It failed."), "t.csv", "compare") == {"compare": "It failed."}


@pytest.mark.parametrize(
    ("name", "value", "start"),
    [
        ("columns", "0", "“Most columns” must be a whole number from 1"),
        ("repeats", "10001", "“Number of tests” must be a whole number from 1 to 10,000"),
        ("metric", "luck", "There is no metric 'luck'"),
        ("cost", "fail=", "Give both an outcome and a number"),
    ],
)
def test_a_bad_value_stands_beside_its_field(name, value, start):
    with pytest.raises(InputError) as raised:
        flags_of({"target": ["y"], name: [value]})
    assert words.beside(raised.value.message, "t.csv", "compare")[name].startswith(start)
