"""The HTML templates. They escape whatever they are given."""

from functools import cache

import jinja2

from bdra_scheduler.report.plain_words import as_finding, plainly
from bdra_scheduler.report.sheet import Bar, Link, Strong


@cache
def templates(*more_packages: str) -> jinja2.Environment:
    packages = (*more_packages, __name__.rpartition(".")[0])
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each) for each in packages]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["strong"] = lambda cell: isinstance(cell, Strong)
    environment.tests["bar"] = lambda cell: isinstance(cell, Bar)
    environment.tests["link"] = lambda cell: isinstance(cell, Link)
    environment.filters |= {"plainly": plainly, "as_finding": as_finding}
    return environment
