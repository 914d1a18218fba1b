"""The ``bdra`` command. A command's module is imported only when it runs, so each starts fast."""

import sys
from collections.abc import Sequence

from bdra.loading import uncollected
from bdra_scheduler.cli.parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    with uncollected():
        arguments = build_parser(words).parse_args(words)
        from bdra_scheduler.cli import console

    return console.run(arguments)
