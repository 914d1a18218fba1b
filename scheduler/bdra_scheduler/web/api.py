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
from bdra_scheduler.web import limits
from bdra_scheduler.web.folder import REPORT, RESULT
from bdra_scheduler.web.forms import stored_upload
from bdra_scheduler.web.options import VALIDATING, form_schema, validating_of
from bdra_scheduler.web.site import site_of
from bdra_scheduler.workflows import jobs
from bdra_scheduler.workflows.predict import Answers

_JSON = "application/json"
_SMALL_BYTES = 20_000


class Problem(BaseModel):
    detail: str


class Accepted(BaseModel):
    name: str


class RowsToClassify(BaseModel):
    rows: list[dict[str, str | float | bool | None]] = Field(max_length=limits.ROWS)
    reasons: int = Field(0, ge=0, le=MOST_REASONS, description="how many to give for each row")


class Reason(BaseModel):
    column: str
    effect: float


class Prediction(BaseModel):
    prediction: str
    probabilities: dict[str, float]
    unusual: list[str] = Field(description="the columns that are far outside what training saw")
    score: float | None = Field(None, description="of a card with a scale")
    reasons: list[Reason] = []


class NumberPrediction(BaseModel):
    prediction: float
    low: float
    high: float
    unusual: list[str]
    reasons: list[Reason] = []


class Classified(BaseModel):
    rows: list[Prediction] | list[NumberPrediction]
    warnings: list[str] = []


def _body(kind: str, schema: dict[str, Any]) -> dict[str, Any]:
    """Describe a body that is read by hand, for speed or to give the commands' own messages."""
    return {"requestBody": {"required": True, "content": {kind: {"schema": schema}}}}


router = APIRouter(prefix="/api", responses={"4XX": {"model": Problem}})


_PREDICTING: dict[str, Any] = {
    "response_model": Classified,
    "openapi_extra": _body(_JSON, RowsToClassify.model_json_schema()),
}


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
    "/models/{name}/validate", openapi_extra=_body("multipart/form-data", form_schema(VALIDATING))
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
async def compare(request: Request) -> Accepted:
    """Start `bdra compare` on a file. The name is that of its sweep, and of its model."""
    site = site_of(request)
    await site.check_room()
    upload = await stored_upload(request)
    try:
        return Accepted(name=await site.compare(upload, upload.fields))
    except Exception:
        await run_in_threadpool(site.folder.remove_upload, upload.id)
        raise


@router.get("/sweeps")
def sweeps() -> dict[str, Any]:
    """What `bdra status --json` gives."""
    return shown.as_json(jobs.listing(None), one=False)


@router.get("/sweeps/{name}")
def sweep(name: str, request: Request) -> dict[str, Any]:
    """What `bdra status NAME --json` gives. A comparison from the web has a state too."""
    return shown.as_json(site_of(request).listing(name), one=True)


@router.get("/sweeps/{name}/result")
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


@router.get("/sweeps/{name}/model")
def model(name: str, request: Request) -> Response:
    """The recommended model's file. 409 until it is ready."""
    return Response(site_of(request).model(name).content, media_type=_JSON)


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
