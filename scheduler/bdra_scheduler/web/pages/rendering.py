"""What every page is made with."""

from functools import cache, partial
from importlib import resources
from typing import Any
from urllib.parse import quote

import jinja2
from fastapi import APIRouter
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from starlette.exceptions import HTTPException

from bdra_scheduler import wording
from bdra_scheduler.report.jobs import moment
from bdra_scheduler.report.plain_words import ON_FORM
from bdra_scheduler.report.templating import templates
from bdra_scheduler.web import limits, options
from bdra_scheduler.web.pages import words

_PACKAGE = __name__.rpartition(".")[0]

router = APIRouter()
in_path = partial(quote, safe="")


@router.get("/page.js")
def script() -> Response:
    content = resources.files(_PACKAGE).joinpath("page.js").read_bytes()
    return Response(content, media_type="text/javascript")


def page(template: str, status: int = 200, **content: Any) -> HTMLResponse:
    return HTMLResponse(_templates().get_template(template).render(content), status)


def see(*parts: str) -> Response:
    """Redirect after a form, so that a reload or the back button does not send it again."""
    return RedirectResponse("/" + "/".join(map(in_path, parts)), 303)


def refusal(error: HTTPException) -> Response:
    template = "sign-in.html" if error.status_code == 401 else "refusal.html"
    response = page(template, error.status_code, text=error.detail, code=error.status_code)
    response.headers.update(error.headers or {})
    return response


@cache
def _templates() -> jinja2.Environment:
    environment = templates(_PACKAGE)
    environment.filters |= {
        "in_path": in_path,
        "zip": zip,
        "sentence": wording.capitalized,
        "moment": moment,
        "counted": wording.counted,
        "joined": wording.joined,
        "duration": wording.duration,
    }
    environment.globals |= {
        "on_form": ON_FORM,
        "by_column": words.BY_COLUMN,
        "reading_options": options.READING,
        "limits": limits,
    }
    return environment
