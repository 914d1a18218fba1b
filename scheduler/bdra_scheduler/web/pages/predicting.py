"""Use a model: on one case that is typed in, on a file of new rows, or as SQL. Or validate it."""

import contextlib
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from bdra.errors import InputError
from bdra_db.comparisons import Comparison
from bdra_scheduler.report import cards, models
from bdra_scheduler.report.csv_output import write_csv
from bdra_scheduler.report.plain_words import plainly
from bdra_scheduler.report.predictions import change, told
from bdra_scheduler.report.sheet import Sheet
from bdra_scheduler.web.folder import PREDICTIONS, REPORT, SHOWN, TOP, Upload, comparison_of
from bdra_scheduler.web.forms import stored_upload
from bdra_scheduler.web.options import READING, Fields, reading_of, validating_of
from bdra_scheduler.web.pages import what_if
from bdra_scheduler.web.pages.rendering import in_path, page, see
from bdra_scheduler.web.site import Site, site_of
from bdra_scheduler.workflows import jobs
from bdra_scheduler.workflows.predict import Predictor

_MOST_TYPED = 100
_DATABASES = "PostgreSQL", "SQLite", "DuckDB", "MySQL", "SQL Server", "BigQuery", "Snowflake"

router = APIRouter(prefix="/models/{name}")


@router.get("")
def predict(name: str, request: Request) -> Response:
    """Show the form, and predict the case in the address, which so has a link of its own."""
    query = request.query_params
    return _page(site_of(request), name, query.getlist("value"), query.getlist("was"))


@router.post("/delete")
def delete(name: str, request: Request) -> Response:
    """Remove a model file that was uploaded."""
    site = site_of(request)
    if file := site.folder.saved_models().get(name):
        file.unlink(missing_ok=True)
        site.models.forget(name)
        site.folder.remove_derived(name)
    return see()


@router.get("/sql")
def sql(name: str, request: Request, dialect: str = "postgresql", score: str = "") -> Response:
    text = site_of(request).model(name).predictor.trained.to_sql(dialect, score or None)
    return Response(text + "\n", media_type="text/plain", headers=_saved_as(f"{name}.sql"))


@router.get("/table")
def table(name: str, request: Request) -> Response:
    written = io.BytesIO()
    write_csv([site_of(request).model(name).predictor.trained.printed()], written)
    return Response(written.getvalue(), media_type="text/csv", headers=_saved_as(f"{name}.csv"))


def _saved_as(file: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{in_path(file)}"}


@router.post("/predictions")
async def classify(name: str, request: Request) -> Response:
    return await _applied(name, request, "classify", reading_of, "predictions")


@router.post("/predictions/own")
async def classify_own_table(name: str, request: Request) -> Response:
    """Predict the table of the model's comparison, as it was read there."""
    site = site_of(request)
    asked = await run_in_threadpool(_comparison, site, name)
    if asked is None:
        raise HTTPException(404, "The table of this model is not kept here.")
    with site.folder.table(asked.upload, asked.file).open("rb") as table:
        stored = await run_in_threadpool(site.folder.add_upload, asked.file, table)
    reading = {key: values for key, values in asked.fields.items() if key in READING}
    await site.apply("classify", name, stored.model_copy(update={"fields": reading}), reading_of)
    return see("models", name, "predictions", stored.id)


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
    site = site_of(request)
    stored = _stored(site, name, key)
    trained = site.model(name).predictor.trained
    headings, *rows = stored.top or [[]]
    top = Sheet("", headings, rows, words=len(headings) - 1)
    title = models.name_of(trained)
    return page("predictions.html", name=name, upload=stored, top=top, trained=trained, title=title)


@router.get("/predictions/{key}/top")
def download_top(name: str, key: str, request: Request) -> Response:
    return _downloaded(site_of(request), name, key, TOP)


@router.get("/predictions/{key}/csv")
def download(name: str, key: str, request: Request) -> Response:
    return _downloaded(site_of(request), name, key, PREDICTIONS)


def _downloaded(site: Site, name: str, key: str, file: str) -> Response:
    """The model's size is in the file's name, to tell the lists of a comparison's models apart."""
    stored = _stored(site, name, key, file)
    size = cards.size_of(site.model(name).predictor.trained).replace(" ", "-")
    saved_as = f"{Path(stored.file).stem}-by-{size}-{file}"
    return FileResponse(site.folder.of_upload(key) / file, filename=saved_as)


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
        errors = {"file": plainly(error.message)}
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
        "earlier": site.folder.applied(name, SHOWN),
        "fields": {},
        "errors": {},
    }
    return page("validate.html", 422 if given.get("errors") else 200, **content | given)


def _comparison(site: Site, name: str) -> Comparison | None:
    """Return the comparison that was asked for here, and that gave this model."""
    if name in site.models.named:
        return None
    return site.comparisons.get(name) or site.comparisons.get(comparison_of(name))


def _page(
    site: Site, name: str, typed: Sequence[str] = (), was: Sequence[str] = (), **given: Any
) -> Response:
    predictor = site.model(name).predictor
    trained = predictor.trained
    boxes = what_if.boxes(trained) if len(trained.inputs) <= _MOST_TYPED else []
    if len(typed) != len(boxes):
        typed = [box.typical for box in boxes]
    is_saved = name in site.models.named or name in site.folder.saved_models()
    comparison = None if is_saved else name if jobs.exists(name) else comparison_of(name)
    others = site.alternatives(comparison) if comparison else {}
    listed = others.get(name, {})
    recommended = next((each for each in others.values() if each["recommended"]), {})
    card = next((key for key in others if "@scorecard-" in key), None)
    content: dict[str, Any] = {
        "name": name,
        "asked": _comparison(site, name),
        "comparison": comparison,
        "card": card,
        "card_columns": others[card]["columns"] if card else [],
        "unneeded": [
            each for each in listed.get("columns", []) if each not in trained.selected_features_
        ],
        "top_tenth": listed.get("top_tenth"),
        "recommended_top_tenth": recommended.get("top_tenth"),
        "is_uploaded": is_saved and name not in site.models.named,
        "trained": trained,
        "title": models.name_of(trained),
        "promise": models.promise_sentence(trained),
        "boxes": boxes,
        "typed": typed,
        "printed": models.sheet(replace(trained, cures=())) if trained.readable else None,
        "dialects": {title.lower().replace(" ", ""): title for title in _DATABASES},
        "earlier": site.folder.applied(name, PREDICTIONS),
        "case": None,
        "fields": {},
        "errors": {},
    }
    if boxes:
        content |= _answered(predictor, typed, was)
    content |= given
    return page("model.html", 422 if content["errors"] else 200, **content)


def _answered(predictor: Predictor, typed: Sequence[str], was: Sequence[str]) -> dict[str, Any]:
    """Return the page's answer to a case, with how it differs from the one that ``was`` before."""
    names = predictor.trained.selected_features_

    def as_case(texts: Sequence[str]) -> dict[str, str | None]:
        return {column: text.strip() or None for column, text in zip(names, texts, strict=True)}

    case = as_case(typed)
    try:
        found = predictor.explain(case)
    except InputError:
        faults = predictor.faults(case).items()
        return {"errors": {f"value-{names.index(c)}": _of_one_value(text) for c, text in faults}}
    moved = ""
    if len(was) == len(names) and (before := as_case(was)) != case:
        with contextlib.suppress(InputError):
            [earlier] = predictor.predict([before]).rows
            changed = [name for name in names if before[name] != case[name]]
            moved = change(predictor.trained, earlier, found.answer, changed)
    prediction, sheets = told(predictor.trained, found)
    return {"case": found, "prediction": prediction, "answer": sheets, "moved": moved}


def _of_one_value(fault: str) -> str:
    return re.sub(r"the cell\.$", "it.", re.sub("^row 1 has", "There is", fault))
