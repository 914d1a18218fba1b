"""From a file to a comparison: the first page, and the one on which the question is put."""

import io
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from bdra.errors import InputError
from bdra.reading.preview import Preview
from bdra_scheduler.analysis.metrics import METRICS
from bdra_scheduler.web.folder import Upload
from bdra_scheduler.web.forms import fields_of, form_of, stored_upload
from bdra_scheduler.web.options import LISTS, Fields, Reading
from bdra_scheduler.web.pages import words
from bdra_scheduler.web.pages.rendering import page, see
from bdra_scheduler.web.site import Site, site_of

TREATMENTS = "categorical", "use", "drop"
_LATEST, _MOST_SHOWN = 5, 200

router = APIRouter()


@router.get("/")
def home(request: Request) -> Response:
    return _home(site_of(request), {})


@router.post("/uploads")
async def upload(request: Request) -> Response:
    site = site_of(request)
    try:
        stored = await stored_upload(request)
    except InputError as error:
        return _home(site, {"file": words.plainly(str(error))})
    return await _read(site, stored)


@router.post("/example")
async def example(request: Request) -> Response:
    site = site_of(request)
    stored = await run_in_threadpool(site.folder.add_upload, "tumours.csv", io.BytesIO())
    await site.errand("example", table=site.folder.table(stored.id, stored.file))
    return await _read(site, stored.model_copy(update={"fields": {"target": ["diagnosis"]}}))


@router.get("/uploads/{key}")
async def question(key: str, request: Request) -> Response:
    """``like`` starts from an earlier comparison's choices, and other parameters add to them."""
    site, more = site_of(request), fields_of(request.query_params.multi_items())
    stored, like = _stored(site, key), site.folder.comparison(more.pop("like", [""])[0])
    fields = {**(like or stored).fields}
    if not (stored.preview or stored.fault):  # A program uploaded it.
        stored = await _previewed(site, stored.model_copy(update={"fields": fields}))
    fields.pop("name", None)
    for name, values in more.items():
        fields[name] = [*fields.get(name, []), *values] if name in LISTS else values
    fields["use"] = [each for each in fields.get("use", []) if each not in fields.get("drop", [])]
    return _question(stored, fields, {})


@router.post("/uploads/{key}/reading")
async def read_again(key: str, request: Request) -> Response:
    site = site_of(request)
    async with form_of(request) as form:
        return await _read(site, _stored(site, key).model_copy(update={"fields": _typed(form)}))


@router.post("/uploads/{key}")
async def compare(key: str, request: Request) -> Response:
    site = site_of(request)
    async with form_of(request) as form:
        stored, fields = _stored(site, key), _typed(form)
    try:
        name = await site.compare(stored, fields)
    except InputError as error:
        return _question(stored, fields, words.beside(str(error), stored.file, "compare"))
    except HTTPException as error:
        return _question(stored, fields, {"compare": error.detail}, error.status_code)
    site.folder.save(stored.model_copy(update={"fields": fields}))
    return see("sweeps", name)


def _home(site: Site, errors: dict[str, str]) -> Response:
    latest = [(each, site.comparisons.state(each)) for each in site.folder.comparisons()[:_LATEST]]
    content = {"latest": latest, "models": [*site.models.named], "errors": errors}
    return page("home.html", 422 if errors else 200, **content)


def _stored(site: Site, key: str) -> Upload:
    if (stored := site.folder.upload(key)) is None or stored.model:
        raise HTTPException(404, "This file is no longer kept. Upload it again.")
    return stored


async def _read(site: Site, stored: Upload) -> Response:
    return see("uploads", (await _previewed(site, stored)).id)


async def _previewed(site: Site, stored: Upload) -> Upload:
    """A file that cannot be read is kept, since it may be read with other settings."""
    table = site.folder.table(stored.id, stored.file)
    try:
        flags = Reading.among(stored.fields).model_dump()
        found = Preview.model_validate(await site.errand("preview", table=table, flags=flags))
        update: dict[str, Any] = {"preview": found, "fault": ""}
    except InputError as error:
        update = {"preview": None, "fault": str(error)}
    site.folder.save(stored := stored.model_copy(update=update))
    return stored


def _question(
    stored: Upload, fields: Fields, errors: dict[str, str], status: int = 422
) -> Response:
    columns = stored.preview.columns if stored.preview else []
    treated = {name: how for how in TREATMENTS for name in fields.get(how, [])}
    faulty = [each for each in columns[_MOST_SHOWN:] if each.kind == "unreadable"]
    return page(
        "question.html",
        status if errors else 200,
        upload=stored,
        fields=fields,
        errors=errors or (words.beside(stored.fault, stored.file, "file") if stored.fault else {}),
        shown=[*columns[:_MOST_SHOWN], *faulty[:_MOST_SHOWN]],
        treated=treated,
        costs=[each.rpartition("=")[::2] for each in fields.get("cost", [])],
        metrics=[(name, words.sentence(each.title)) for name, each in METRICS.items()],
    )


def _typed(form: FormData) -> Fields:
    """As a program would send them. A column's treatment and a cost have other shapes here."""
    fields = fields_of(form.multi_items())
    for choice in fields.pop("column", []):
        how, _, name = choice.partition(":")
        fields.setdefault(how, []).append(name)
    pairs = zip(form.getlist("cost-label"), form.getlist("cost-times"), strict=False)
    fields = {name: values for name, values in fields.items() if not name.startswith("cost-")}
    costs = [f"{label}={times}" for label, times in pairs if label or times]
    return fields | ({"cost": costs} if costs else {})
