"""The service's files: uploads, and what was asked of them and found. Results are in the database.

token
uploads/ID/upload.json, file/NAME
comparisons/NAME/comparison.json, result.json, report.html, shown.json, model.json
"""

import logging
import os
import re
import secrets
import shutil
import time
import unicodedata
from pathlib import Path
from typing import IO, Literal, TypeVar

from anyascii import anyascii
from pydantic import BaseModel, Field, ValidationError

from bdra.reading.tables import Preview
from bdra_scheduler.web import limits
from bdra_scheduler.web.options import NAME, Fields

RESULT, REPORT, SHOWN, MODEL = "result.json", "report.html", "shown.json", "model.json"
PREDICTIONS = "predictions.csv"
_UPLOAD, _COMPARISON = "upload.json", "comparison.json"

_Record = TypeVar("_Record", bound=BaseModel)

log = logging.getLogger("bdra")


class Upload(BaseModel):
    id: str
    file: str
    """Its name, made harmless."""
    stored_at: float = Field(default_factory=time.time)
    fields: Fields = {}
    preview: Preview | None = None
    fault: str = ""
    """Why there is no preview."""
    read_with: Fields | None = None
    """The fields that gave the preview or the fault."""
    model: str | None = None
    """For new rows: the model that classified them, and what it had to say."""
    told: list[str] = []
    warnings: list[str] = []


class Comparison(BaseModel):
    name: str
    upload: str
    file: str
    fields: Fields
    expected: int
    """The number of its results."""
    submitted_at: float = Field(default_factory=time.time)
    state: Literal["waiting", "done", "failed", "cancelled"] = "waiting"
    """One that runs is still waiting here, so that it starts again if the server does."""
    fault: str = ""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.path.mkdir(mode=0o700, exist_ok=True)
        for part in ("uploads", "comparisons"):
            (self.path / part).mkdir(exist_ok=True)

    def token(self) -> str:
        """The same after a restart, so that nobody is signed out."""
        if not (file := self.path / "token").exists():
            file.touch(0o600)
        if not file.read_text().strip():
            file.write_text(secrets.token_hex(24))
        return file.read_text().strip()

    def add_upload(self, name: str, content: IO[bytes]) -> Upload:
        self._tidy()
        upload = Upload(id=secrets.token_hex(8), file=_harmless(name))
        self.table(upload.id, upload.file).parent.mkdir(parents=True)
        try:
            self.save(upload)  # First, so that what a crash leaves is tidied away in its turn.
            with self.table(upload.id, upload.file).open("wb") as file:
                shutil.copyfileobj(content, file)
        except OSError:
            self.remove_upload(upload.id)
            raise
        return upload

    def table(self, upload: str, file: str) -> Path:
        return self.of_upload(upload) / "file" / file

    def of_upload(self, upload: str) -> Path:
        return self.path / "uploads" / upload

    def of_comparison(self, name: str) -> Path:
        return self.path / "comparisons" / name

    def upload(self, key: str) -> Upload | None:
        return _load(Upload, self.of_upload(key) / _UPLOAD) if re.fullmatch(NAME, key) else None

    def comparison(self, name: str) -> Comparison | None:
        if not re.fullmatch(NAME, name):
            return None
        return _load(Comparison, self.of_comparison(name) / _COMPARISON)

    def comparisons(self) -> list[Comparison]:
        """The latest first."""
        found = (_load(Comparison, file) for file in self.path.glob(f"comparisons/*/{_COMPARISON}"))
        return sorted(filter(None, found), key=lambda each: -each.submitted_at)

    def save(self, record: Upload | Comparison) -> None:
        """Whatever happens, the file is the old one or the new one, whole."""
        if isinstance(record, Upload):
            file = self.of_upload(record.id) / _UPLOAD
        else:
            file = self.of_comparison(record.name) / _COMPARISON
        file.parent.mkdir(exist_ok=True)
        draft = file.with_name(f".{secrets.token_hex(4)}")
        with draft.open("w", encoding="utf-8") as stream:
            stream.write(record.model_dump_json())
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)

    def remove(self, comparison: Comparison) -> None:
        """With the rows that it classified, and its upload unless another comparison has that."""
        (self.of_comparison(comparison.name) / _COMPARISON).unlink(missing_ok=True)
        shutil.rmtree(self.of_comparison(comparison.name), ignore_errors=True)
        for upload in self._unused():
            if upload.id == comparison.upload or upload.model == comparison.name:
                self.remove_upload(upload.id)

    def remove_upload(self, upload: str) -> None:
        shutil.rmtree(self.of_upload(upload), ignore_errors=True)

    def _tidy(self) -> None:
        for upload in self._unused():
            if upload.stored_at < time.time() - limits.UNUSED_UPLOAD_SECONDS:
                self.remove_upload(upload.id)

    def _unused(self) -> list[Upload]:
        unused = {each.name for each in (self.path / "uploads").iterdir()}
        unused -= {each.upload for each in self.comparisons()}
        return [*filter(None, map(self.upload, unused))]


def new_name(file: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", anyascii(file.partition(".")[0]).lower())[:40].strip("-")
    return f"{stem or 'table'}-{secrets.token_hex(3)}"


def _harmless(name: str) -> str:
    """With its end, since the suffixes may tell the format."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " .,()+-" else "_" for c in last)
    return "".join(kept)[-60:].strip(" .") or "table"


def _load(kind: type[_Record], file: Path) -> _Record | None:
    try:
        return kind.model_validate_json(file.read_bytes())
    except ValidationError:
        log.warning("%s is damaged, and is passed over.", file)
    except (FileNotFoundError, NotADirectoryError):
        pass
    return None
