"""The routes for programs."""

from typing import Any

import pydantic_core
from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from bdra.errors import InputError
from bdra.models.trained import MOST_REASONS
from bdra.reading.schema.records import Record
from bdra_scheduler.report import jobs as shown
from bdra_scheduler.report.models import input_schema
from bdra_scheduler.web import limits, replies
from bdra_scheduler.web.folder import REPORT, RESULT
from bdra_scheduler.web.forms import stored_upload
from bdra_scheduler.web.options import VALIDATING, form_schema, validating_of
from bdra_scheduler.web.site import site_of
from bdra_scheduler.workflows import jobs
from bdra_scheduler.workflows.predict import Answers

_JSON = "application/json"
_SMALL_BYTES = 20_000


class RowsToClassify(BaseModel):
    rows: list[dict[str, str | float | bool | None]] = Field(max_length=limits.ROWS)
    reasons: int = Field(0, ge=0, le=MOST_REASONS, description="how many to give for each row")


def _body(kind: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Describe a body that is read by hand, for speed or to give the commands' own messages."""
    return {"requestBody": {"required": True, "content": {kind: {"schema": schema}}}}


# FastAPI would take the media type of the route's own reply.
_PROBLEM = {"content": {_JSON: {"schema": replies.Problem.model_json_schema()}}}
router = APIRouter(prefix="/api", responses={"4XX": _PROBLEM, "5XX": _PROBLEM})


_PREDICTING: dict[str, Any] = {
    "response_model": replies.Classified,
    "openapi_extra": _body(_JSON, RowsToClassify.model_json_schema()),
}


@router.get("/models")
def models(request: Request) -> replies.Models:
    """The models that can predict. A comparison's result lists its alternatives."""
    sources = site_of(request).model_sources().items()
    listed = [{"name": name, "source": source} for name, source in sources]
    return replies.Models.model_validate({"models": listed})


@router.get("/models/{name}")
def describe(name: str, request: Request) -> replies.DescribedModel:
    """What a model predicts, how well, and the columns that a row must have."""
    trained = site_of(request).model(name).predictor.trained
    content = {
        "name": name,
        "target": trained.target,
        "task": trained.predicts.task,
        "method": trained.method,
        "classes": trained.classes,
        "promise": trained.promise and dict(trained.promise),
        "input_schema": input_schema(trained),
    }
    return replies.DescribedModel.model_validate(content)


@router.get("/models/{name}/file", response_model=replies.ModelFile)
@router.get("/sweeps/{name}/model", response_model=replies.ModelFile)
def model(name: str, request: Request) -> Response:
    """A model's file. Of a comparison that is the recommended one, and 409 until it is ready."""
    return Response(site_of(request).model(name).content, media_type=_JSON)


@router.post("/models/{name}/classify", **_PREDICTING)
@router.post("/models/{name}/predict", **_PREDICTING)
async def predict(name: str, request: Request) -> Response:
    """Predict rows. null is a missing value, and keys that the model does not need are ignored."""
    site = site_of(request)
    predictor = (site.models.loaded(name) or await run_in_threadpool(site.model, name)).predictor
    body = await request.body()
    if len(body) < _SMALL_BYTES:
        records, reasons = _asked(body)
        found = predictor.at_once(records[0]) if len(records) == 1 and not reasons else None
        if found:
            return _answer(found)
    return await run_in_threadpool(lambda: _answer(predictor.predict(*_asked(body))))


@router.post(
    "/models/{name}/validate",
    response_model=replies.Validation,
    openapi_extra=_body("multipart/form-data", form_schema(VALIDATING)),
)
async def validate(name: str, request: Request) -> Response:
    """What `bdra validate --json` gives. Nothing of the file is kept."""
    site = site_of(request)
    await run_in_threadpool(site.model, name)
    upload = await site.apply("validate", name, await stored_upload(request), validating_of)
    content = (site.folder.of_upload(upload.id) / RESULT).read_bytes()
    site.folder.remove_upload(upload.id)
    return Response(content, media_type=_JSON)


@router.post(
    "/comparisons", status_code=202, openapi_extra=_body("multipart/form-data", form_schema())
)
async def compare(request: Request) -> replies.Accepted:
    """Start `bdra compare` on a file. The name is that of its sweep, and of its model.

    The same file with the same options gets the same name, and is not compared again.
    """
    site = site_of(request)
    await site.check_room()
    upload = await stored_upload(request)
    asked = None
    try:
        asked = await site.compare(upload, upload.fields)
        return replies.Accepted(name=asked.name)
    finally:
        if asked is None or asked.upload != upload.id:
            await run_in_threadpool(site.folder.remove_upload, upload.id)


@router.get("/sweeps", response_model=replies.Sweeps, response_model_exclude_unset=True)
def sweeps() -> dict[str, Any]:
    """What `bdra status --json` gives."""
    return shown.as_json(jobs.listing(None), one=False)


@router.get("/sweeps/{name}", response_model=replies.Sweep, response_model_exclude_unset=True)
def sweep(name: str, request: Request) -> dict[str, Any]:
    """What `bdra status NAME --json` gives. A comparison from the web has a state too."""
    return shown.as_json(site_of(request).listing(name), one=True)


@router.post(
    "/sweeps/{name}/cancel", response_model=replies.Sweep, response_model_exclude_unset=True
)
def cancel(name: str, request: Request) -> dict[str, Any]:
    """Stop a sweep, and give its status. Its results stay. One that has ended is left as it is."""
    site_of(request).comparisons.cancel(name)
    return sweep(name, request)


@router.delete("/sweeps/{name}", status_code=204)
def delete(name: str, request: Request) -> None:
    """Remove a sweep with its results, models and upload. If it is gone, that is 204 too."""
    site_of(request).comparisons.delete(name)


@router.get("/sweeps/{name}/result", response_model=replies.Result)
async def result(name: str, request: Request) -> Response:
    """What `bdra compare --json` gives. 409 until it is ready."""
    site = site_of(request)
    if place := await run_in_threadpool(site.finished, name):
        return FileResponse(place / RESULT, media_type=_JSON)
    return JSONResponse(await site.call("result", name=name))


@router.get("/sweeps/{name}/report", response_class=HTMLResponse)
async def report(name: str, request: Request) -> Response:
    """The report, as one page that needs nothing else. 409 until it is ready."""
    site = site_of(request)
    if place := await run_in_threadpool(site.finished, name):
        return FileResponse(place / REPORT, media_type="text/html")
    return HTMLResponse(await site.call("report", name=name))


def _asked(body: bytes) -> tuple[list[Record], int]:
    """Return the rows, and the number of reasons."""
    shape = 'Send {"rows": [{"column": value}]}.'
    try:
        content = pydantic_core.from_json(body)
    except ValueError as error:
        raise InputError(f"The body is not JSON: {error}. {shape}") from None
    rows = content.get("rows") if isinstance(content, dict) else None
    if not isinstance(rows, list):
        raise InputError(f"The body has no list of rows. {shape}")
    if len(rows) > limits.ROWS:
        raise HTTPException(413, f"That is past the limit of {limits.ROWS:,} rows at a time.")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise InputError(f"row {number} is not an object. {shape}")
    reasons = content.get("reasons", 0)
    if type(reasons) is not int or not 0 <= reasons <= MOST_REASONS:
        raise InputError(f"reasons must be a whole number from 0 to {MOST_REASONS}.")
    return rows, reasons


def _answer(found: Answers) -> Response:
    content = found._asdict() if found.warnings else {"rows": found.rows}
    return Response(pydantic_core.to_json(content), media_type=_JSON)
