"""What the pages and the routes share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from bdra.errors import InputError
from bdra_db import Progress
from bdra_db.status import Status
from bdra_scheduler.web import errands, limits
from bdra_scheduler.web.comparisons import Comparisons
from bdra_scheduler.web.folder import MODEL, Comparison, Folder, Upload, new_name
from bdra_scheduler.web.models import Model, Models
from bdra_scheduler.web.options import Fields, flags_of
from bdra_scheduler.workflows import jobs
from bdra_scheduler.workflows.jobs import Listing
from bdra_worker import settings

_LATER = {"Retry-After": "60"}


@dataclass
class Site:
    folder: Folder
    comparisons: Comparisons
    models: Models
    _readers: anyio.CapacityLimiter = field(
        default_factory=partial(anyio.CapacityLimiter, limits.READERS)
    )

    @classmethod
    def open(cls, place: Path | None, model_files: Sequence[Path], processes: int | None) -> Self:
        models, database = Models(model_files), jobs.prepare()
        errands.prepare()
        folder = Folder(place or (database.parent if database else Path()) / "bdra-web")
        return cls(folder, Comparisons(folder, processes), models)

    async def errand(self, function: str, **arguments: Any) -> Any:
        """One that a request waits for."""
        self.check_readers()

        def run() -> Any:
            return errands.Errand(function, **arguments).result(limits.READING_SECONDS)

        return await anyio.to_thread.run_sync(run, limiter=self._readers)

    def check_readers(self) -> None:
        if self._readers.statistics().tasks_waiting >= limits.WAITING_READS:
            raise HTTPException(429, "Too many files are being read. Try again shortly.", _LATER)

    async def check_room(self) -> None:
        if len(await run_in_threadpool(self.comparisons.waiting)) >= limits.WAITING_COMPARISONS:
            told = f"{limits.WAITING_COMPARISONS} comparisons are waiting, which is the limit."
            raise HTTPException(429, f"{told} Try again when some are done.", _LATER)

    async def compare(self, upload: Upload, fields: Fields) -> str:
        """Returns the comparison's name, once the table and the options are known to be sound."""
        flags, table = flags_of(fields), self.folder.table(upload.id, upload.file)
        if (name := flags.get("name") or new_name(upload.file)) in self.models.named:
            raise InputError(f"The name {name!r} is taken. Choose another.")
        expected = await self.errand("check", table=table, flags=flags)
        await self.check_room()
        asked = Comparison(
            name=name, upload=upload.id, file=upload.file, fields=fields, expected=expected
        )
        await run_in_threadpool(self.comparisons.add, asked)
        return name

    def listing(self, name: str | None) -> Listing:
        """With the comparisons that the database lacks, such as those that wait their turn."""
        if name is None:
            found, asked = jobs.listing(None), self.folder.comparisons()[::-1]
            stored = {each.name for each in found.jobs}
            found.jobs.extend(_unstored(each) for each in asked if each.name not in stored)
            return found
        if jobs.exists(name):
            return jobs.listing(name)
        if comparison := self.folder.comparison(name):
            return Listing("", [_unstored(comparison)], [], None)
        raise HTTPException(
            404, f"There is no sweep or comparison {name!r}. It may have been deleted."
        )

    def finished(self, name: str) -> Path | None:
        """The folder of a comparison that is done, or None for another sweep that has ended."""
        if comparison := self.folder.comparison(name):
            if comparison.state == "done":
                return self.folder.of_comparison(name)
            told = {"waiting": "is not done yet.", "cancelled": "was cancelled."}
            raise HTTPException(
                409, f"{name!r} {told.get(comparison.state, f'has failed. {comparison.fault}')}"
            )
        if self.listing(name).jobs[0].progress.active:
            raise HTTPException(409, f"{name!r} is not done yet.")
        return None

    def model(self, name: str) -> Model:
        if model := self.models.loaded(name):
            return model
        if not (self.folder.comparison(name) or jobs.exists(name)):
            raise HTTPException(404, f"There is no model {name!r}. It may have been deleted.")
        if (place := self.finished(name)) is None:
            raise HTTPException(
                404,
                f"{name!r} was not started here, so the service has no model of it. Save one with "
                "`bdra compare --save` or `bdra fetch`, and serve it with --model.",
            )
        return self.models.load(name, place / MODEL)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def _unstored(comparison: Comparison) -> Status:
    tasks = dict.fromkeys(("waiting", "running", "done", "failed", "cancelled"), 0)
    return Status(
        name=comparison.name,
        kind="sweep",
        owner=settings.owner(),
        submitted_at=comparison.submitted_at,
        results=0,
        expected=comparison.expected,
        size=0,
        progress=Progress(tasks, 0, 0, active=comparison.state == "waiting"),
    )
