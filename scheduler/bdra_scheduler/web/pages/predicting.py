"""Use a model: on one case that is typed in, on a file of new rows, or as SQL. Or validate it."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from bdra.errors import InputError
from bdra_scheduler.report import models
from bdra_scheduler.report.predictions import told
from bdra_scheduler.web.folder import PREDICTIONS, REPORT, SHOWN, Upload
from bdra_scheduler.web.forms import stored_upload
from bdra_scheduler.web.options import Fields, reading_of, validating_of
from bdra_scheduler.web.pages import words
from bdra_scheduler.web.pages.rendering import in_path, page, see
from bdra_scheduler.web.site import Site, site_of

_MOST_TYPED = 100
_DATABASES = "PostgreSQL", "SQLite", "DuckDB", "MySQL", "SQL Server", "BigQuery", "Snowflake"

router = APIRouter(prefix="/models/{name}")


@router.get("")
def predict(name: str, request: Request) -> Response:
    """Show the form, and predict the case in the address, which so has a link of its own."""
    site = site_of(request)
    typed = request.query_params.getlist("value")
    predictor = site.model(name).predictor
    names = predictor.trained.selected_features_
    if not (typed and len(typed) == len(names)):
        return _page(site, name)
    case = {column: text.strip() or None for column, text in zip(names, typed, strict=True)}
    try:
        found = predictor.explain(case)
    except InputError:
        faults = predictor.faults(case).items()
        errors = {f"value-{names.index(c)}": _of_one_value(fault) for c, fault in faults}
        return _page(site, name, typed=typed, errors=errors)
    prediction, sheets = told(predictor.trained, found)
    return _page(site, name, typed=typed, case=found, prediction=prediction, answer=sheets)


@router.get("/sql")
def sql(name: str, request: Request, dialect: str = "postgresql", score: str = "") -> Response:
    text = site_of(request).model(name).predictor.trained.to_sql(dialect, score or None)
    saved_as = {"Content-Disposition": f"attachment; filename*=utf-8''{in_path(name)}.sql"}
    return Response(text + "\n", media_type="text/plain", headers=saved_as)


@router.post("/predictions")
async def classify(name: str, request: Request) -> Response:
    return await _applied(name, request, "classify", reading_of, "predictions")


@router.get("/validations")
def validating(name: str, request: Request) -> Response:
    return _validating_page(site_of(request), name)


@router.post("/validations")
async def validate(name: str, request: Request) -> Response:
    return await _applied(name, request, "validate", validating_of, "validations")


@router.get("/validations/{key}")
def validation(name: str, key: str, request: Request) -> Response:
    site = site_of(request)
    stored = _stored(site, name, key, SHOWN)
    shown = json.loads((site.folder.of_upload(key) / SHOWN).read_text())
    return page("validated.html", name=name, upload=stored, body=shown["body"])


@router.get("/validations/{key}/report")
def validation_report(name: str, key: str, request: Request) -> Response:
    site = site_of(request)
    stored = _stored(site, name, key, REPORT)
    saved_as = f"{Path(stored.file).stem}-validation.html"
    return FileResponse(site.folder.of_upload(key) / REPORT, filename=saved_as)


@router.get("/predictions/{key}")
def predictions(name: str, key: str, request: Request) -> Response:
    return page("predictions.html", name=name, upload=_stored(site_of(request), name, key))


@router.get("/predictions/{key}/csv")
def download(name: str, key: str, request: Request) -> Response:
    site = site_of(request)
    stored = _stored(site, name, key)
    saved_as = f"{Path(stored.file).stem}-{PREDICTIONS}"
    return FileResponse(site.folder.of_upload(key) / PREDICTIONS, filename=saved_as)


async def _applied(
    name: str, request: Request, function: str, check: Callable[[Fields], dict[str, Any]], kind: str
) -> Response:
    site = site_of(request)
    stored = None
    await run_in_threadpool(site.model, name)
    try:
        stored = await stored_upload(request)
        await site.apply(function, name, stored, check)
    except InputError as error:
        fields = stored.fields if stored else {}
        errors = {"file": words.plainly(error.message)}
        shown = _validating_page if function == "validate" else _page
        return await run_in_threadpool(shown, site, name, fields=fields, errors=errors)
    return see("models", name, kind, stored.id)


def _stored(site: Site, name: str, key: str, file: str = PREDICTIONS) -> Upload:
    stored = site.folder.upload(key)
    if stored is None or stored.model != name or not (site.folder.of_upload(key) / file).exists():
        raise HTTPException(404, "This is no longer kept. Upload the rows again.")
    return stored


def _validating_page(site: Site, name: str, **given: Any) -> Response:
    trained = site.model(name).predictor.trained
    content: dict[str, Any] = {
        "name": name,
        "trained": trained,
        "promise": models.promise_sentence(trained),
        "fields": {},
        "errors": {},
    }
    return page("validate.html", 422 if given.get("errors") else 200, **content | given)


def _page(site: Site, name: str, **given: Any) -> Response:
    trained = site.model(name).predictor.trained
    content: dict[str, Any] = {
        "name": name,
        "asked": None if name in site.models.named else site.comparisons.get(name),
        "trained": trained,
        "can_type": 0 < len(trained.schema.features) <= _MOST_TYPED,
        "derived_from": trained.derivation.sources,
        "printed": models.sheet(trained) if trained.readable else None,
        "dialects": {title.lower().replace(" ", ""): title for title in _DATABASES},
        "typed": [],
        "case": None,
        "fields": {},
        "errors": {},
    }
    return page("model.html", 422 if given.get("errors") else 200, **content | given)


def _of_one_value(fault: str) -> str:
    return re.sub(r"the cell\.$", "it.", re.sub("^row 1 has", "There is", fault))
