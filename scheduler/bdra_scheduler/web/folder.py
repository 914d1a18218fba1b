"""The service's files. What was asked, how far it has come and its results are in the database.

id, token, lock
uploads/ID/upload.json, file/NAME, compared, checked.json
comparisons/NAME/result.json, report.html, shown.json, model.json, alternatives/KEY.json
models/NAME.json, for model files that were uploaded
cache/NAME'S HASH/VERSION/, as comparisons/NAME/, for comparisons that were made in a terminal
"""

import contextlib
import hashlib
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
ALTERNATIVES = "alternatives"
PREDICTIONS = "predictions.csv"
TOP = "top-tenth.csv"
_CHECKED = "checked.json"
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
    sheets: list[str] = []
    """Of a workbook. They are kept when one of them cannot be read."""
    fault: Message = Message()
    """Why there is no preview."""
    previewed_with: Fields | None = None
    """The fields that gave the preview or the fault."""
    model: str | None = None
    """For new rows: the model that classified them, and what it had to say."""
    told: list[Message] = []
    warnings: list[Message] = []
    top: list[list[str]] = []
    """The headings and the first rows of the top tenth."""
    top_rows: int = 0


class Checked(BaseModel):
    """What the checks found in an upload, under some fields."""

    fields: Fields
    checks: list[Message] = []
    features: list[str] = []
    """The columns that are left to learn from."""
    fault: Message = Message()


_UPLOADS = TypeAdapter(Upload)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.path.mkdir(mode=0o700, exist_ok=True)
        for part in ("uploads", "comparisons", "models", "cache"):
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

    def of_cached(self, name: str) -> Path:
        return self.path / "cache" / hashlib.sha256(name.encode()).hexdigest()[:16]

    def saved_models(self) -> dict[str, Path]:
        return {file.stem: file for file in sorted(self.path.glob("models/*.json"))}

    def add_model(self, file: str, content: bytes) -> str:
        """Keep a model file, and return its name. The same file always gets the same."""
        name = new_name(file, hashlib.sha256(content).hexdigest())
        write_whole(self.path / "models" / f"{name}.json", content)
        return name

    def checked(self, upload: str) -> Checked | None:
        return _load(TypeAdapter(Checked), self.of_upload(upload) / _CHECKED)

    def keep_checked(self, upload: str, checked: Checked) -> None:
        write_whole(self.of_upload(upload) / _CHECKED, checked.model_dump_json().encode())

    def upload(self, key: str) -> Upload | None:
        if not re.fullmatch(NAME, key):
            return None
        return _load(_UPLOADS, self.of_upload(key) / _UPLOAD)

    def save(self, upload: Upload) -> None:
        write_whole(self.of_upload(upload.id) / _UPLOAD, upload.model_dump_json().encode())

    def applied(self, model: str, file: str) -> list[Upload]:
        """Return the uploads from which a model has made such a file, the latest first."""
        made = (self.upload(each.parent.name) for each in self.path.glob(f"uploads/*/{file}"))
        own = (upload for upload in made if upload and upload.model == model)
        return sorted(own, key=lambda upload: -upload.stored_at)

    def keep_upload(self, upload: str) -> None:
        """Mark an upload as a comparison's, so that it does not expire."""
        with contextlib.suppress(FileNotFoundError):
            (self.of_upload(upload) / _COMPARED).touch()

    def remove_comparison(self, name: str) -> None:
        """Remove a comparison's files, and the predictions of its models."""
        shutil.rmtree(self.of_comparison(name), ignore_errors=True)
        self.remove_derived(name)

    def remove_derived(self, name: str) -> None:
        """Remove what was made from a model, or from a comparison that the folder does not hold."""
        shutil.rmtree(self.of_cached(name), ignore_errors=True)
        for upload in self._unused_uploads():
            if upload.model and name in (upload.model, comparison_of(upload.model)):
                self.remove_upload(upload.id)

    def remove_upload(self, upload: str) -> None:
        shutil.rmtree(self.of_upload(upload), ignore_errors=True)

    def _remove_unused_uploads(self) -> None:
        oldest = time.time() - limits.UNUSED_UPLOAD_SECONDS
        for upload in self._unused_uploads():
            if upload.stored_at < oldest:
                self.remove_upload(upload.id)
        for cached in self.path.glob("cache/*/*"):
            with contextlib.suppress(FileNotFoundError):
                if cached.stat().st_mtime < oldest:
                    shutil.rmtree(cached)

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


def write_whole(file: Path, content: bytes) -> None:
    """Whatever happens, the file is the old one or the new, whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{secrets.token_hex(4)}")
    with draft.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)


def comparison_of(model: str) -> str:
    """Return the comparison of an alternative, whose name is ``COMPARISON@KEY``."""
    return model.rpartition("@")[0]


def new_name(file: str, code: str = "") -> str:
    """Make up a name from that of a file. Without a ``code`` to end in, it ends at random."""
    stem = re.sub(r"[^a-z0-9]+", "-", anyascii(file.partition(".")[0]).lower())[:40].strip("-")
    return f"{stem or 'table'}-{code[:6] or secrets.token_hex(3)}"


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
