"""What the pages and the routes share: the folder, the comparisons and the loaded models."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from bdra.errors import InputError, at
from bdra.messages import Message
from bdra.models import file, making
from bdra_db.comparisons import Comparison
from bdra_scheduler.web import limits
from bdra_scheduler.web.comparisons import Comparisons
from bdra_scheduler.web.folder import MODEL, Folder, Upload, new_name
from bdra_scheduler.web.options import Fields, flags_of
from bdra_scheduler.web.processes import ProcessCall
from bdra_scheduler.workflows import jobs
from bdra_scheduler.workflows.jobs import Listing
from bdra_scheduler.workflows.predict import Predictor

_LATER = {"Retry-After": "60"}


class ServedModel(NamedTuple):
    content: bytes
    """Its file, as it was when it was loaded."""
    predictor: Predictor

    @classmethod
    def load(cls, path: Path) -> Self:
        content = file.read(path)
        return cls(content, Predictor(making.from_json(content)))


class ModelCache:
    """The models of files that were named at the start, and the latest comparisons' models."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.named: dict[str, ServedModel] = {}
        for path in files:
            with at(str(path)):
                if path.stem in self.named:
                    raise InputError(f"another --model is called {path.stem!r} too. Rename one.")
                self.named[path.stem] = ServedModel.load(path.expanduser())
        self._recent: dict[str, ServedModel] = {}

    def loaded(self, name: str) -> ServedModel | None:
        return self.named.get(name) or self._recent.get(name)

    def load(self, name: str, path: Path) -> ServedModel:
        model = ServedModel.load(path)
        self._recent = dict([*self._recent.items(), (name, model)][-limits.LOADED_MODELS :])
        return model

    def forget(self, name: str) -> None:
        self._recent.pop(name, None)


@dataclass
class Site:
    folder: Folder
    comparisons: Comparisons
    models: ModelCache
    _readers: anyio.CapacityLimiter = field(
        default_factory=partial(anyio.CapacityLimiter, limits.READERS)
    )

    @classmethod
    def open(cls, place: Path | None, model_files: Sequence[Path], processes: int | None) -> Self:
        models = ModelCache(model_files)
        database = jobs.prepare()
        folder = Folder(place or (database.parent if database else Path()) / "bdra-web")
        return cls(folder, Comparisons(folder, processes, models.forget), models)

    async def call(self, function: str, **arguments: Any) -> Any:
        """Return the result of a function of `work`, which runs in a process of its own."""
        self.check_readers()

        def run() -> Any:
            return ProcessCall(function, **arguments).result(limits.READING_SECONDS)

        return await anyio.to_thread.run_sync(run, limiter=self._readers)

    def check_readers(self) -> None:
        if self._readers.statistics().tasks_waiting >= limits.WAITING_READS:
            raise HTTPException(429, "Too many files are being read. Try again shortly.", _LATER)

    async def check_room(self) -> None:
        unfinished = await run_in_threadpool(self.comparisons.store.unfinished)
        if len(unfinished) >= limits.WAITING_COMPARISONS:
            told = f"{limits.WAITING_COMPARISONS} comparisons are waiting, which is the limit."
            raise HTTPException(429, f"{told} Try again when some are done.", _LATER)

    async def compare(self, upload: Upload, fields: Fields) -> str:
        """Check the table and the options, queue the comparison, and return its name."""
        flags = flags_of(fields)
        table = self.folder.table(upload.id, upload.file)
        name = flags.get("name") or new_name(upload.file)
        if name in self.models.named:
            raise InputError(f"The name {name!r} is taken. Choose another.")
        expected = await self.call("check", table=table, flags=flags)
        await self.check_room()
        asked = Comparison(
            name=name, upload=upload.id, file=upload.file, fields=fields, expected=expected
        )
        await run_in_threadpool(self.comparisons.add, asked)
        return name

    async def apply(
        self, function: str, name: str, upload: Upload, check: Callable[[Fields], dict[str, Any]]
    ) -> Upload:
        """Give an upload and a model to a function of `work`. Only what that writes is kept."""
        place = self.folder.of_upload(upload.id)
        table = self.folder.table(upload.id, upload.file)
        try:
            model = await run_in_threadpool(self.model, name)
            await run_in_threadpool((place / MODEL).write_bytes, model.content)
            told = await self.call(function, table=table, flags=check(upload.fields), out=place)
        except Exception:
            self.folder.remove_upload(upload.id)
            raise
        shutil.rmtree(table.parent)
        (place / MODEL).unlink()
        done = Upload.model_validate(dict(upload) | told | {"model": name})
        self.folder.save(done)
        return done

    def listing(self, name: str) -> Listing:
        if not jobs.exists(name):
            raise HTTPException(
                404, f"There is no sweep or comparison {name!r}. It may have been deleted."
            )
        return jobs.listing(name)

    def finished(self, name: str) -> Path | None:
        """Return a done comparison's folder, or None for another sweep that has ended."""
        comparison = self.comparisons.get(name)
        if comparison is None:
            if self.listing(name).jobs[0].progress.active:
                raise HTTPException(409, f"{name!r} is not done yet.")
            return None
        if comparison.is_unfinished:
            raise HTTPException(409, f"{name!r} is not done yet.")
        if comparison.state == "cancelled":
            raise HTTPException(409, f"{name!r} was cancelled.")
        if comparison.state == "failed":
            raise HTTPException(409, f"{name!r} has failed. {Message.loads(comparison.fault)}")
        return self.folder.of_comparison(name)

    def model(self, name: str) -> ServedModel:
        if model := self.models.loaded(name):
            return model
        if not jobs.exists(name):
            raise HTTPException(404, f"There is no model {name!r}. It may have been deleted.")
        place = self.finished(name)
        if place is None:
            raise HTTPException(
                404,
                f"{name!r} was not started here, so the service has no model of it. Save one with "
                "`bdra compare --save` or `bdra fetch`, and serve it with --model.",
            )
        return self.models.load(name, place / MODEL)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
