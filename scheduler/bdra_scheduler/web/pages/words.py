"""The commands' messages name flags. On a page those are fields, and a message goes beside one."""

import re

from bdra_scheduler.web.options import ON_FORM

LABELS = {name: option.form.label for name, option in ON_FORM.items() if option.form}
_QUOTED = r"""('(?:[^']|'"'"')*'|\S+)\.$"""
_PHRASES = [
    (rf"give --drop {_QUOTED}", r"leave out \1."),
    (rf"give --(group|time) {_QUOTED}", r"choose \2 as the \1."),
    (r"name (it|the column) with (?=--(use|drop|categorical))", r"set \1 to "),
    (r"^A cost is a label and a number .*", "Give both an outcome and a number above 0."),
    (r"give --transpose", "say so under --transpose"),
    (r"give --decimal point or comma", "choose the --decimal"),
    (r"--group duplicates", "--group: identical rows"),
    (r" To see why: bdra failures .*", ""),
    (r', and send it as "file"', ""),
    (r"^(columns|tolerance|budget|repeats)(?= must be )", r"--\1"),
]
_PLACES = [
    (r"^(?:[^:]*: )?(time|group|weight|cost): ", None),
    (r"^(columns|tolerance|budget|repeats|header|decimal|transpose) must be ", None),
    (r"^A cost is|is given two costs", "cost"),
    (r"^There is no metric", "metric"),
    (r"^(?:[^:]*: |Choose )the target|is the target|: it has [\d,]+ classes", "target"),
    (r"no (sheet) |--(sheet|encoding|transpose)|no (encoding) ", None),
    (r"--(drop|use|categorical)|Drop ", "column"),
]


def plainly(text: str) -> str:
    for pattern, phrase in _PHRASES:
        text = re.sub(pattern, phrase, text)
    return re.sub(
        rf"(?<![\w'-])--({'|'.join(LABELS)})\b", lambda flag: f"“{LABELS[flag[1]]}”", text
    )


def beside(message: str, file: str, otherwise: str) -> dict[str, str]:
    """The field that a message is about, with the message as it should stand there."""
    for pattern, field in _PLACES:
        if found := re.search(pattern, message):
            name = field or next(filter(None, found.groups()))
            text = message.removeprefix(f"{file}: ").removeprefix(f"{name}: ")
            return {name: sentence(plainly(text))}
    return {otherwise: plainly(message)}


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
