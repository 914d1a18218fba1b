"""From a file to a comparison: the first page, and the one on which the question is put."""

import io
import re

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from bdra.errors import InputError
from bdra.messages import Message
from bdra.reading.tables import Preview
from bdra_scheduler.web.folder import Upload
from bdra_scheduler.web.forms import fields_of, form_of, stored_upload
from bdra_scheduler.web.options import READING, Fields, reading_of
from bdra_scheduler.web.pages import words
from bdra_scheduler.web.pages.rendering import page, see
from bdra_scheduler.web.pages.words import TREATMENTS
from bdra_scheduler.web.site import Site, site_of

_LATEST = 5
_MOST_SHOWN = 200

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
        return await run_in_threadpool(_home, site, {"file": words.plainly(error.message)})
    return await _read(site, stored)


@router.post("/example")
async def example(request: Request) -> Response:
    site = site_of(request)
    stored = await run_in_threadpool(site.folder.add_upload, "tumours.csv", io.BytesIO())
    await site.call("example", table=site.folder.table(stored.id, stored.file))
    return await _read(site, stored.model_copy(update={"fields": {"target": ["diagnosis"]}}))


@router.get("/uploads/{key}")
async def question(key: str, request: Request) -> Response:
    """Show the form. ``like`` fills it from a comparison, and a check's advice adds to that."""
    site = site_of(request)
    more = fields_of(request.query_params.multi_items())
    stored = _stored(site, key)
    like = (
        await run_in_threadpool(site.comparisons.get, more["like"][0]) if "like" in more else None
    )
    fields = {name: values for name, values in (like or stored).fields.items() if name != "name"}
    fields |= {name: more[name] for name in ("group", "time") if name in more}
    for asked in more.keys() & TREATMENTS:
        for how in TREATMENTS:
            fields[how] = [name for name in fields.get(how, []) if name not in more[asked]]
        fields[asked] += more[asked]
    return _question(await _previewed(site, stored, fields), fields, {})


@router.post("/uploads/{key}/reading")
async def read_again(key: str, request: Request) -> Response:
    site = site_of(request)
    async with form_of(request) as form:
        stored = _stored(site, key)
        fields = _typed(form)
    stored = await _previewed(site, stored, fields)
    if stored.preview:
        names = {column.name for column in stored.preview.columns}
        fields |= {
            how: [n for n in fields[how] if n in names] for how in fields.keys() & TREATMENTS
        }
    site.folder.save(stored.model_copy(update={"fields": fields}))
    return see("uploads", key)


@router.post("/uploads/{key}")
async def compare(key: str, request: Request) -> Response:
    site = site_of(request)
    async with form_of(request) as form:
        stored = _stored(site, key)
        fields = _typed(form)
    stored = stored.model_copy(update={"fields": fields})
    site.folder.save(stored)
    try:
        return see("sweeps", await site.compare(stored, fields))
    except InputError as error:
        errors = words.beside(error.message, stored.file, "compare")
        return _question(await _previewed(site, stored, fields), fields, errors)
    except HTTPException as error:
        return _question(stored, fields, {"compare": error.detail}, error.status_code)


def _home(site: Site, errors: dict[str, str]) -> Response:
    latest = site.comparisons.store.all()[::-1][:_LATEST]
    content = {"latest": latest, "models": [*site.models.named], "errors": errors}
    return page("home.html", 422 if errors else 200, **content)


def _stored(site: Site, key: str) -> Upload:
    stored = site.folder.upload(key)
    if stored is None or stored.model:
        raise HTTPException(404, "This file is no longer kept. Upload it again.")
    return stored


async def _read(site: Site, stored: Upload) -> Response:
    return see("uploads", (await _previewed(site, stored, stored.fields)).id)


async def _previewed(site: Site, stored: Upload, fields: Fields) -> Upload:
    """Return the upload with its preview or its fault. Other settings may mend a fault."""
    how = {name: values for name, values in fields.items() if name in READING}
    if how == stored.read_with:
        return stored
    table = site.folder.table(stored.id, stored.file)
    found = None
    fault = Message()
    try:
        flags = reading_of(how)
        found = Preview.model_validate(await site.call("preview", table=table, flags=flags))
    except InputError as error:
        fault = error.message
    stored = stored.model_copy(update={"preview": found, "fault": fault, "read_with": how})
    site.folder.save(stored)
    return stored


def _question(
    stored: Upload, fields: Fields, errors: dict[str, str], status: int = 422
) -> Response:
    columns = stored.preview.columns if stored.preview else []
    treated = {name: how for how in TREATMENTS for name in fields.get(how, [])}
    if stored.fault:
        [(field, text)] = words.beside(stored.fault, stored.file, "file").items()
        errors = {field if field in READING else "file": text}
    faulty = [each for each in columns[_MOST_SHOWN:] if each.kind == "unreadable"]
    return page(
        "question.html",
        status if errors and stored.preview else 200,
        upload=stored,
        fields=fields,
        errors=errors,
        shown=[*columns[:_MOST_SHOWN], *faulty[:_MOST_SHOWN]],
        treated=treated,
        costs=[each.rpartition("=")[::2] for each in fields.get("cost", [])],
    )


def _typed(form: FormData) -> Fields:
    """Return the fields as a program would send them. Treatments and costs differ in the form."""
    fields = fields_of(form.multi_items())
    for choice in fields.pop("column", []):
        how, _, name = choice.partition(":")
        fields.setdefault(how, []).append(name)
    pairs = zip(form.getlist("cost-label"), form.getlist("cost-times"), strict=False)
    fields = {name: values for name, values in fields.items() if not name.startswith("cost-")}
    costs = [f"{label}={_with_point(str(times))}" for label, times in pairs if label or times]
    return fields | ({"cost": costs} if costs else {})


def _with_point(number: str) -> str:
    """Turn a decimal comma into a point, since a phone's keypad may have only the comma."""
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", number.strip())
