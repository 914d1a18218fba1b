"""What the pages and the routes share: the folder, the comparisons and the loaded models."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import anyio
import anyio.from_thread
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from bdra.errors import InputError
from bdra.messages import Message
from bdra_db.comparisons import Comparison
from bdra_scheduler.web import limits
from bdra_scheduler.web.comparisons import Comparisons
from bdra_scheduler.web.folder import (
    ALTERNATIVES,
    MODEL,
    SHOWN,
    Folder,
    Upload,
    comparison_of,
    new_name,
)
from bdra_scheduler.web.models import ModelCache, ServedModel
from bdra_scheduler.web.options import Fields, flags_of
from bdra_scheduler.web.processes import ProcessCall
from bdra_scheduler.workflows import jobs
from bdra_scheduler.workflows.jobs import Listing

_LATER = {"Retry-After": "60"}
_FRESH_SECONDS = 2
"""For so long, a comparison that was made in a terminal is taken not to have changed."""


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

    def call_and_wait(self, function: str, **arguments: Any) -> Any:
        """Do as `call`, from the thread of a request."""
        return anyio.from_thread.run(partial(self.call, function, **arguments))

    def check_readers(self) -> None:
        if self._readers.statistics().tasks_waiting >= limits.WAITING_READS:
            raise HTTPException(429, "Too many files are being read. Try again shortly.", _LATER)

    async def check_room(self) -> None:
        unfinished = await run_in_threadpool(self.comparisons.store.unfinished)
        if len(unfinished) >= limits.WAITING_COMPARISONS:
            told = f"{limits.WAITING_COMPARISONS} comparisons are waiting, which is the limit."
            raise HTTPException(429, f"{told} Try again when some are done.", _LATER)

    async def compare(self, upload: Upload, fields: Fields) -> Comparison:
        """Check the table and the options, and queue the comparison unless it was asked before."""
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
        return await run_in_threadpool(self.comparisons.add, asked)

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

    def shown(self, name: str) -> Path | None:
        """Return the folder with a finished comparison's page and model, wherever it was made."""
        if place := self.finished(name):
            return place
        version = jobs.comparison_version(name)
        if version is None:
            return None
        place = self.folder.of_cached(name) / version
        if not (place / SHOWN).exists():
            self.call_and_wait("show", name=name, out=place)
        return place

    def model(self, name: str) -> ServedModel:
        """Return a model by its name, which for an alternative is ``COMPARISON@KEY``."""
        if model := self.models.loaded(name):
            return model
        if saved := self.folder.saved_models().get(name):
            return self.models.load(name, saved)
        comparison = name if jobs.exists(name) else comparison_of(name)
        if not jobs.exists(comparison):
            raise HTTPException(404, f"There is no model {name!r}. It may have been deleted.")
        place = self.shown(comparison)
        if place is None:
            raise HTTPException(
                404, f"{comparison!r} is no finished comparison, so it has no model."
            )
        path = place / MODEL if name == comparison else self._alternative(place, name)
        if self.comparisons.get(comparison):
            return self.models.load(name, path)
        return self.models.load(name, path, _FRESH_SECONDS)

    def model_sources(self) -> dict[str, str]:
        """Return by name where each model is from. The alternatives are not among them."""
        found = dict.fromkeys(self.models.named, "file")
        found |= dict.fromkeys(self.folder.saved_models(), "upload")
        for job in jobs.listing(None).jobs:
            ours = self.comparisons.get(job.name)
            if ours.state == "done" if ours else jobs.comparison_version(job.name):
                found.setdefault(job.name, "comparison")
        return found

    def alternatives(self, comparison: str) -> dict[str, dict[str, Any]]:
        """Return by model's name what a comparison says of each of the models to choose from."""
        place = self.shown(comparison)
        listed = _listed(place) if place else {}
        return {f"{comparison}@{key}": each for key, each in listed.items()}

    def _alternative(self, place: Path, name: str) -> Path:
        """Return its file. It is fitted the first time that it is asked for."""
        comparison, _, key = name.rpartition("@")
        keys = _listed(place)
        if key not in keys:
            raise HTTPException(404, f"{comparison!r} has no model {key!r}.")
        if keys[key]["recommended"]:
            return place / MODEL
        path = place / ALTERNATIVES / f"{key}.json"
        if not path.exists():
            self.call_and_wait("alternative", name=comparison, method=keys[key]["method"], out=path)
        return path


def _listed(place: Path) -> dict[str, dict[str, Any]]:
    return dict(json.loads((place / SHOWN).read_bytes()).get("alternatives", {}))


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site
