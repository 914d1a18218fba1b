"""One finding, as the JSON holds it."""

from pydantic import BaseModel


class Check(BaseModel, frozen=True):
    kind: str
    columns: list[str] = []
    text: str
