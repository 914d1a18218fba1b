"""From a file to a comparison: the first page, and the one on which the question is put."""

import io

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from bdra.errors import InputError
from bdra.messages import Message
from bdra.reading.tables import Preview
from bdra_scheduler.report.plain_words import plainly
from bdra_scheduler.web.folder import Checked, Upload
from bdra_scheduler.web.forms import fields_of, form_of, stored_upload
from bdra_scheduler.web.options import READING, Fields, flags_of, reading_of
from bdra_scheduler.web.pages import profile, words
from bdra_scheduler.web.pages.rendering import page, see
from bdra_scheduler.web.pages.words import BY_COLUMN, TREATMENTS
from bdra_scheduler.web.site import Site, site_of

_LATEST = 5
_MOST_SHOWN = 200
_FOR_CHECKS = {
    *READING,
    *TREATMENTS,
    "target",
    "task",
    "time",
    "group",
    "weight",
    "count",
    "sample",
}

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
        return await run_in_threadpool(_home, site, {"file": plainly(error.message)})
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
    for how in more.keys() & TREATMENTS:
        profile.treat(fields, more[how], how)
    return _question(site, await _previewed(site, stored, fields), fields, {})


@router.post("/uploads/{key}/reading")
async def read_again(key: str, request: Request) -> Response:
    """Keep the form as it is, and show it again. Choices for columns that are gone go with them."""
    site, stored, fields = await _sent(key, request)
    stored = await _previewed(site, stored, fields)
    if stored.preview:
        names = {column.name for column in stored.preview.columns}
        for how in fields.keys() & {*BY_COLUMN, "target"}:
            fields[how] = [n for n in fields[how] if names & {n, n.rpartition("=")[0]}]
    fields = {name: values for name, values in fields.items() if values}
    site.folder.save(stored.model_copy(update={"fields": fields}))
    return see("uploads", key)


@router.post("/uploads/{key}/checks")
async def check(key: str, request: Request) -> Response:
    """Show the form with what the checks find. The page's script asks whenever that may change."""
    site, stored, fields = await _sent(key, request)
    checked = Checked(fields=_deciding_checks(fields))
    if "target" in fields and not _checked(site, stored, fields):
        try:
            table = site.folder.table(stored.id, stored.file)
            found = await site.call("profile", table=table, flags=flags_of(checked.fields))
        except InputError as error:
            found = {"fault": error.message}
        site.folder.keep_checked(stored.id, Checked.model_validate(dict(checked) | found))
    return _question(site, stored, fields, {})


@router.post("/uploads/{key}")
async def compare(key: str, request: Request) -> Response:
    site, stored, fields = await _sent(key, request)
    stored = stored.model_copy(update={"fields": fields})
    site.folder.save(stored)
    try:
        return see("sweeps", (await site.compare(stored, fields)).name)
    except InputError as error:
        errors = words.beside(error.message, stored.file, "compare")
        return _question(site, await _previewed(site, stored, fields), fields, errors)
    except HTTPException as error:
        return _question(site, stored, fields, {"compare": error.detail}, error.status_code)


@router.post("/models")
async def open_model(request: Request) -> Response:
    """Take a model file that was saved earlier, here or in a terminal."""
    site = site_of(request)
    stored = None
    try:
        stored = await stored_upload(request)
        file = site.folder.table(stored.id, stored.file)
        await site.call("check_model", file=file)
        content = await run_in_threadpool(file.read_bytes)
        return see("models", await run_in_threadpool(site.folder.add_model, stored.file, content))
    except InputError as error:
        return await run_in_threadpool(_home, site, {"model": plainly(error.message)})
    finally:
        if stored:
            site.folder.remove_upload(stored.id)


async def _sent(key: str, request: Request) -> tuple[Site, Upload, Fields]:
    site = site_of(request)
    async with form_of(request) as form:
        stored = _stored(site, key)
        return site, stored, profile.typed(form)


def _deciding_checks(fields: Fields) -> Fields:
    return {name: values for name, values in fields.items() if name in _FOR_CHECKS and values}


def _checked(site: Site, stored: Upload, fields: Fields) -> Checked | None:
    checked = site.folder.checked(stored.id)
    return checked if checked and checked.fields == _deciding_checks(fields) else None


def _home(site: Site, errors: dict[str, str]) -> Response:
    latest = site.comparisons.store.all()[::-1][:_LATEST]
    saved = [*site.models.named, *site.folder.saved_models()]
    content = {"latest": latest, "models": saved, "errors": errors}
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
    if how == stored.previewed_with:
        return stored
    table = site.folder.table(stored.id, stored.file)
    found = None
    fault = Message()
    try:
        flags = reading_of(how)
        found = Preview.model_validate(await site.call("preview", table=table, flags=flags))
    except InputError as error:
        fault = error.message
    sheets = sorted(found.sheets) if found else stored.sheets
    read = {"preview": found, "sheets": sheets, "fault": fault, "previewed_with": how}
    stored = stored.model_copy(update=read)
    site.folder.save(stored)
    return stored


def _question(
    site: Site, stored: Upload, fields: Fields, errors: dict[str, str], status: int = 422
) -> Response:
    columns = stored.preview.columns if stored.preview else []
    if stored.fault:
        [(field, text)] = words.beside(stored.fault, stored.file, "file").items()
        errors = {field if field in READING else "file": text}
    checked = _checked(site, stored, fields)
    noticed = {name for check in (checked.checks if checked else []) for name in check.columns}
    later = [e for e in columns[_MOST_SHOWN:] if e.kind == "unreadable" or e.name in noticed]
    shown = [*columns[:_MOST_SHOWN], *later[:_MOST_SHOWN]]
    fault = checked and checked.fault and words.beside(checked.fault, stored.file, "")
    return page(
        "question.html",
        status if errors and stored.preview else 200,
        upload=stored,
        fields=fields,
        errors=errors,
        rows=profile.rows(shown, fields, checked),
        others=profile.of_other_columns(shown, fields),
        is_checked=checked is not None,
        findings=[*profile.findings(checked, fields)],
        fault="".join(fault.values()) if fault and not errors else "",
        costs=profile.by_column(fields, "cost").items(),
    )
