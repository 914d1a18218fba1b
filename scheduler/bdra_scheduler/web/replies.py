"""The shapes of the replies to programs, for OpenAPI. docs/reference/commands.md explains them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Interval = tuple[float | None, float | None]
Task = Literal["classification", "regression"]


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Accepted(BaseModel):
    name: str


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


class ListedModel(BaseModel):
    name: str
    source: Literal["file", "upload", "comparison"]


class Models(BaseModel):
    models: list[ListedModel]


class Promise(BaseModel):
    metric: str
    value: float
    ci: Interval


class DescribedModel(BaseModel):
    name: str
    target: str
    task: Task
    method: str
    classes: list[str]
    promise: Promise | None
    input_schema: dict[str, Any] = Field(description="the JSON Schema of one row to predict")


class ModelFile(BaseModel):
    """docs/reference/model-file.md has the other keys."""

    model_config = ConfigDict(extra="allow")

    format: str
    version: int
    target: str


class Stranded(BaseModel):
    tasks: int
    example: str
    reason: str


class Sweep(BaseModel):
    name: str
    kind: str
    owner: str
    submitted_at: float
    results: int
    expected: int
    size: int
    tasks: dict[str, int]
    state: Literal["waiting", "running", "done", "failed", "cancelled"] | None = Field(
        None, description="only of a comparison that was started in a web service"
    )
    stranded: list[Stranded] = []


class Sweeps(BaseModel):
    sweeps: list[Sweep]


class Check(BaseModel):
    kind: str
    columns: list[str]
    action: str
    text: str


class Alternative(BaseModel):
    key: str = Field(description="the model is served as NAME@key")
    method: str
    columns: list[str]
    price: float
    value: float
    value_ci: Interval
    recommended: bool


class Recommended(BaseModel):
    model_config = ConfigDict(extra="allow")

    method: str
    columns: list[str]
    error: float
    ci: Interval
    value: float
    value_ci: Interval


class Result(BaseModel):
    """A result that an earlier release stored may lack the keys that have a default."""

    name: str
    task: Task = "classification"
    metric: str
    results: int
    expected: int
    verdict: list[str]
    warnings: list[str]
    recommended: Recommended | None
    alternatives: list[Alternative] = []
    curve: list[dict[str, Any]]
    checks: list[Check]
    methods: list[dict[str, Any]]
    pairs: list[dict[str, Any]]
    across: dict[str, Any] | None
    energy: list[dict[str, Any]]


class Figure(BaseModel):
    value: float
    ci: Interval


class Validation(BaseModel):
    verdict: Literal["kept", "better", "worse", "no-promise", "no-labels", "cannot-tell"]
    text: list[str]
    warnings: list[str]
    task: Task
    positive: str | None = None
    rows: int
    labelled_rows: int
    promise: Promise | None
    metrics: dict[str, Figure]
    calibration: dict[str, Any] | None
    gains: list[dict[str, float]]
    cut_offs: list[dict[str, float | None]]
    groups: list[dict[str, Any]]
    drift: list[dict[str, Any]]
    score_psi: float | None
    unusual: Any
