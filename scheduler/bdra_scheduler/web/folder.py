"""The service's files. What was asked, how far it has come and its results are in the database.

id, token, lock
uploads/ID/upload.json, file/NAME, compared
comparisons/NAME/result.json, report.html, shown.json, model.json
"""

import contextlib
import logging
import os
import re
import secrets
import shutil
import time
import unicodedata
from pathlib import Path
from typing import IO, TypeVar

from anyascii import anyascii
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from bdra.messages import Message
from bdra.reading.tables import Preview
from bdra_db.comparisons import Comparison, ComparisonStore
from bdra_scheduler.web import limits
from bdra_scheduler.web.options import NAME, Fields

RESULT = "result.json"
REPORT = "report.html"
SHOWN = "shown.json"
MODEL = "model.json"
PREDICTIONS = "predictions.csv"
_UPLOAD = "upload.json"
_COMPARED = "compared"

_Record = TypeVar("_Record")

log = logging.getLogger("bdra")


class Upload(BaseModel):
    id: str
    file: str
    """Its name, made harmless."""
    stored_at: float = Field(default_factory=time.time)
    fields: Fields = {}
    preview: Preview | None = None
    fault: Message = Message()
    """Why there is no preview."""
    read_with: Fields | None = None
    """The fields that gave the preview or the fault."""
    model: str | None = None
    """For new rows: the model that classified them, and what it had to say."""
    told: list[Message] = []
    warnings: list[Message] = []


_UPLOADS = TypeAdapter(Upload)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.path.mkdir(mode=0o700, exist_ok=True)
        for part in ("uploads", "comparisons"):
            (self.path / part).mkdir(exist_ok=True)
        self.id = self._random_text("id")
        """What the database knows this folder by, wherever it is moved."""

    def token(self) -> str:
        """Return the token. It is the same after a restart, so that nobody is signed out."""
        return self._random_text("token")

    def add_upload(self, name: str, content: IO[bytes]) -> Upload:
        self._remove_unused_uploads()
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
        if not re.fullmatch(NAME, key):
            return None
        return _load(_UPLOADS, self.of_upload(key) / _UPLOAD)

    def save(self, upload: Upload) -> None:
        """Write an upload's record. Whatever happens, the file is the old one or the new, whole."""
        file = self.of_upload(upload.id) / _UPLOAD
        file.parent.mkdir(exist_ok=True)
        draft = file.with_name(f".{secrets.token_hex(4)}")
        with draft.open("w", encoding="utf-8") as stream:
            stream.write(upload.model_dump_json())
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)

    def keep_upload(self, upload: str) -> None:
        """Mark an upload as a comparison's, so that it does not expire."""
        with contextlib.suppress(FileNotFoundError):
            (self.of_upload(upload) / _COMPARED).touch()

    def remove_comparison(self, name: str) -> None:
        """Remove a comparison's files, and the predictions of its model."""
        shutil.rmtree(self.of_comparison(name), ignore_errors=True)
        for upload in self._unused_uploads():
            if upload.model == name:
                self.remove_upload(upload.id)

    def remove_upload(self, upload: str) -> None:
        shutil.rmtree(self.of_upload(upload), ignore_errors=True)

    def _remove_unused_uploads(self) -> None:
        for upload in self._unused_uploads():
            if upload.stored_at < time.time() - limits.UNUSED_UPLOAD_SECONDS:
                self.remove_upload(upload.id)

    def _unused_uploads(self) -> list[Upload]:
        folders = (self.path / "uploads").iterdir()
        found = (self.upload(each.name) for each in folders if not (each / _COMPARED).exists())
        return [upload for upload in found if upload]

    def _random_text(self, name: str) -> str:
        """Return the text of a private file, which is made up the first time."""
        file = self.path / name
        if not file.exists():
            file.touch(0o600)
        if not file.read_text().strip():
            file.write_text(secrets.token_hex(24))
        return file.read_text().strip()


def upgrade(folder: Folder, store: ComparisonStore) -> None:
    """Copy into the database the comparisons that version 0.1 kept in files of their own.

    The files stay, so that a start with the wrong database loses nothing.
    """
    for file in sorted(folder.path.glob("comparisons/*/comparison.json")):
        old = _load(TypeAdapter(Comparison), file)
        if old is None or old.name != file.parent.name or not re.fullmatch(NAME, old.name):
            continue
        folder.keep_upload(old.upload)
        if not (store.add(old, adopt=True) or store.get(old.name)):
            log.warning("%s is passed over, since another service has that name.", file.parent)


def new_name(file: str) -> str:
    """Make up a name for a comparison from that of its file."""
    stem = re.sub(r"[^a-z0-9]+", "-", anyascii(file.partition(".")[0]).lower())[:40].strip("-")
    return f"{stem or 'table'}-{secrets.token_hex(3)}"


def _harmless(name: str) -> str:
    """Return a name that is safe as a file's. Its end is kept, which may tell the format."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " .,()+-" else "_" for c in last)
    return "".join(kept)[-60:].strip(" .") or "table"


def _load(kind: TypeAdapter[_Record], file: Path) -> _Record | None:
    try:
        return kind.validate_json(file.read_bytes())
    except ValidationError:
        log.warning("%s is damaged, and is passed over.", file)
    except (FileNotFoundError, NotADirectoryError):
        pass
    return None
