"""A message that names an option reads rightly in every front, and after it was stored."""

import copy

import pytest
from pydantic import BaseModel

from bdra.errors import InputError, at
from bdra.messages import Message, Option, as_flag, as_key, as_keyword


@pytest.mark.parametrize(
    ("option", "flag", "keyword", "key"),
    [
        (Option("max_cells", 9), "--max-cells 9", "max_cells=9", "max_cells = 9"),
        (Option("time", "día 1"), "--time 'día 1'", "time='día 1'", 'time = "día 1"'),
        (Option("transpose", True), "--transpose", "transpose=True", "transpose = true"),
        (Option("sample", 1), "--sample 1", "sample=1", "sample = 1"),
        (Option("use"), "--use", "use=", 'the key "use"'),
        (Option("sample", subject=True), "--sample", "sample", 'the key "sample"'),
    ],
)
def test_each_front_spells_an_option_its_own_way(option, flag, keyword, key):
    message = Message("Give ", option, ".")
    assert message == message.spelled(as_flag) == f"Give {flag}."
    assert message.spelled(as_keyword) == f"Give {keyword}."
    assert message.spelled(as_key) == f"Give {key}."


@pytest.mark.parametrize("name", ["--drop", "a --max-cells 9", "{x}", "%s"])
def test_a_users_text_is_never_rewritten(name):
    message = Message(f"Column {name} leaks: give ", Option("drop", name), ".")
    assert message.spelled(as_keyword) == f"Column {name} leaks: give drop={name!r}."


def test_an_error_keeps_its_options_under_a_place():
    with pytest.raises(InputError) as raised, at("t.csv"), at("the target", option="target"):
        raise InputError("mend ", Option("drop"), ".")
    assert str(raised.value) == "t.csv: the target: mend --drop."
    assert raised.value.message.spelled(as_keyword) == "t.csv: the target: mend drop=."
    assert raised.value.message.option == "target"


def test_joined_messages_keep_their_options():
    joined = Message(" ").join(["No rows.", Message("Mend ", Option("drop"), ".")])
    assert (joined.spelled(as_keyword), joined.option) == ("No rows. Mend drop=.", "drop")


class Holder(BaseModel):
    messages: list[Message]


def test_a_stored_message_comes_back_whole_and_a_plain_one_is_stored_as_text():
    leak = Message("Give ", Option("drop", "x"), ".", kind="leak", columns=["x"])
    held = Holder(messages=["Plain.", leak])
    assert held.model_dump()["messages"][0] == "Plain."
    for same in (Holder.model_validate_json(held.model_dump_json()), copy.deepcopy(held)):
        assert same.messages == ["Plain.", leak]
        assert vars(same.messages[1]) == vars(leak)


def test_a_check_loads_from_the_keys_that_it_prints():
    printed = {"kind": "leak", "columns": ["x"], "text": "Give --drop x."}
    assert Holder(messages=[printed]).messages[0].to_dict() == printed | {"action": "none"}


@pytest.mark.parametrize("text", ["Plain.", "{x}.csv: empty.", '{"a": 1}', ""])
def test_a_text_column_holds_a_message_or_a_releases_plain_text(text):
    assert Message.loads(text) == Message(text).dumps() == text
    message = Message(text, Option("max_cells", 9))
    assert Message.loads(message.dumps()).spelled(as_keyword) == f"{text}max_cells=9"
