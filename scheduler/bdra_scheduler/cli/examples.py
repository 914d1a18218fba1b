"""example."""

import shlex
from argparse import Namespace

from bdra_scheduler.report.terminal import say
from bdra_scheduler.workflows import example as examples


def example(arguments: Namespace) -> None:
    examples.write(out := arguments.out)
    say(f"Wrote {out}. Try: bdra compare {shlex.quote(str(out))} --target {examples.TARGET}")
