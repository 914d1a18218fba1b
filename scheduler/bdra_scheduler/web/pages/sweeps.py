"""A comparison as it runs and when it is done, the list of all sweeps, and stopping one."""

import json
from collections import defaultdict
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import Response

from bdra_scheduler.report import jobs as shown
from bdra_scheduler.web.folder import SHOWN, Comparison
from bdra_scheduler.web.pages.rendering import page, see
from bdra_scheduler.web.site import Site, site_of
from bdra_scheduler.workflows import jobs
from bdra_worker import settings

_REMEDIES = {
    "leak": ("drop", "Compare again without {}"),
    "repeating-id": ("group", "Compare again with {} as the group"),
    "drift": ("time", "Compare again with {} as the time"),
}

router = APIRouter(prefix="/sweeps")


@router.get("")
def everything(request: Request) -> Response:
    site, rows = site_of(request), []
    asked, listing = {each.name: each for each in site.folder.comparisons()}, site.listing(None)
    for job in sorted(listing.jobs, key=lambda job: -job.submitted_at):
        own = asked.get(job.name)
        rows.append((job, own, site.comparisons.state(own) if own else shown.state_of(job)))
    workers = jobs.live_workers() if settings.broker_url() else None
    return page("sweeps.html", rows=rows, workers=workers, full_disk=listing.full_disk)


@router.get("/{name}")
def sweep(name: str, request: Request) -> Response:
    site = site_of(request)
    asked = site.folder.comparison(name)
    if asked and asked.state == "done":
        return _result(site, asked)
    listing = site.listing(name)
    [job] = listing.jobs
    return page(
        "progress.html" if asked else "sweep.html",
        asked=asked,
        job=job,
        listing=listing,
        state=site.comparisons.state(asked) if asked else shown.state_of(job),
        underway=site.comparisons.underway.get(name),
        ahead=sum(each.submitted_at < job.submitted_at for each in site.comparisons.waiting()),
        causes=_causes(name) if job.progress.tasks["failed"] else {},
    )


@router.post("/{name}/cancel")
def cancel(name: str, request: Request) -> Response:
    site_of(request).comparisons.cancel(name)
    return see("sweeps", name)


@router.post("/{name}/retry")
def retry(name: str, request: Request) -> Response:
    site = site_of(request)
    asked = site.folder.comparison(name)
    if (
        asked
        and asked.state != "waiting"
        and (asked.state != "done" or _shown(site, asked)["missing"])
    ):
        site.comparisons.retry(name)
        site.models.forget(name)
    return see("sweeps", name)


@router.get("/{name}/delete")
def confirm(name: str, request: Request) -> Response:
    site = site_of(request)
    return page("delete.html", job=site.listing(name).jobs[0], asked=site.folder.comparison(name))


@router.post("/{name}/delete")
def delete(name: str, request: Request) -> Response:
    site = site_of(request)
    site.comparisons.delete(name)
    site.models.forget(name)
    return see("sweeps")


def _shown(site: Site, asked: Comparison) -> Any:
    return json.loads((site.folder.of_comparison(asked.name) / SHOWN).read_bytes())


def _result(site: Site, asked: Comparison) -> Response:
    found = _shown(site, asked)
    return page(
        "result.html",
        asked=asked,
        found=found,
        checks=[(check["text"], *_remedy(asked, check)) for check in found["checks"]],
        causes=_causes(asked.name) if found["missing"] and jobs.exists(asked.name) else {},
        is_readable=site.model(asked.name).predictor.classifier.fitted.readable is not None,
    )


def _remedy(asked: Comparison, check: dict[str, Any]) -> tuple[str, str]:
    """A link to the same question with the check's advice taken, and its words."""
    if check["kind"] not in _REMEDIES:
        return "", ""
    (field, words), [column] = _REMEDIES[check["kind"]], check["columns"]
    query = urlencode({"like": asked.name, field: column})
    return f"/uploads/{asked.upload}?{query}", words.format(column)


def _causes(name: str) -> dict[str, list[str]]:
    """The failed tasks' labels, by cause."""
    labels = defaultdict(list)
    for failure in jobs.failures(name):
        labels[failure.refusal or failure.cause].append(failure.label)
    return labels
