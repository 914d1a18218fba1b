"""A comparison as it runs and when it is done, the list of all sweeps, and stopping one."""

import json
from collections import defaultdict
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import Response

from bdra.messages import Message, Option
from bdra_db.comparisons import Comparison
from bdra_scheduler.report import jobs as shown
from bdra_scheduler.web.folder import SHOWN
from bdra_scheduler.web.pages import words
from bdra_scheduler.web.pages.rendering import page, see
from bdra_scheduler.web.site import Site, site_of
from bdra_scheduler.wording import joined
from bdra_scheduler.workflows import jobs
from bdra_worker import settings

_REMEDIES = {
    "use": "Compare again with {}",
    "drop": "Compare again without {}",
    "group": "Compare again with {} as the group",
    "time": "Compare again with {} as the time",
}
_UNDOINGS = {"group": "Compare again with no groups", "time": "Compare again on random rows"}

router = APIRouter(prefix="/sweeps")


@router.get("")
def everything(request: Request) -> Response:
    ours = {each.name: each for each in site_of(request).comparisons.store.all()}
    listing = jobs.listing(None)
    latest_first = sorted(listing.jobs, key=lambda job: -job.submitted_at)
    rows = [(job, ours.get(job.name), shown.state_of(job)) for job in latest_first]
    workers = jobs.live_workers() if settings.broker_url() else None
    return page("sweeps.html", rows=rows, workers=workers, full_disk=listing.full_disk)


@router.get("/{name}")
def sweep(name: str, request: Request) -> Response:
    site = site_of(request)
    asked = site.comparisons.get(name)
    if asked and asked.state == "done":
        return _result(site, asked)
    listing = site.listing(name)
    [job] = listing.jobs
    return page(
        "progress.html" if asked else "sweep.html",
        asked=asked,
        fault=Message.loads(asked.fault) if asked else None,
        job=job,
        listing=listing,
        state=shown.state_of(job),
        underway=site.comparisons.underway(name, job.progress),
        ahead=site.comparisons.ahead_of(asked) if asked else 0,
        causes=_causes(name) if job.progress.tasks["failed"] else {},
    )


@router.post("/{name}/cancel")
def cancel(name: str, request: Request) -> Response:
    site_of(request).comparisons.cancel(name)
    return see("sweeps", name)


@router.post("/{name}/retry")
def retry(name: str, request: Request) -> Response:
    site = site_of(request)
    asked = site.comparisons.get(name)
    if asked and (asked.state != "done" or _shown(site, asked)["missing"]):
        site.comparisons.retry(asked)
    return see("sweeps", name)


@router.get("/{name}/delete")
def confirm(name: str, request: Request) -> Response:
    site = site_of(request)
    return page("delete.html", job=site.listing(name).jobs[0], asked=site.comparisons.get(name))


@router.post("/{name}/delete")
def delete(name: str, request: Request) -> Response:
    site_of(request).comparisons.delete(name)
    return see("sweeps")


def _shown(site: Site, asked: Comparison) -> Any:
    return json.loads((site.folder.of_comparison(asked.name) / SHOWN).read_bytes())


def _result(site: Site, asked: Comparison) -> Response:
    found = _shown(site, asked)
    return page(
        "result.html",
        asked=asked,
        found=found,
        checks=[(check, *_remedy(asked, check)) for check in found["checks"]],
        causes=_causes(asked.name) if found["missing"] else {},
        is_readable=site.model(asked.name).predictor.trained.readable is not None,
    )


def _remedy(asked: Comparison, check: dict[str, Any]) -> tuple[str, str]:
    """Return a link to the same question with the option that a check names, and its text."""
    message = Message.load(check)
    option = next((part for part in message.parts if isinstance(part, Option)), None)
    if option is None or option.name not in _REMEDIES:
        return "", ""
    values = message.columns if option.name in words.TREATMENTS else [str(option.value)]
    query = urlencode({"like": asked.name, option.name: values}, doseq=True)
    text = _UNDOINGS[option.name] if message.action in ("grouped", "timed") else None
    return f"/uploads/{asked.upload}?{query}", text or _REMEDIES[option.name].format(joined(values))


def _causes(name: str) -> dict[str, list[str]]:
    """Return the failed tasks' labels, by cause."""
    labels = defaultdict(list)
    for failure in jobs.failures(name):
        cause = words.plainly(Message.loads(failure.refusal)) if failure.refusal else failure.cause
        labels[cause].append(failure.label)
    return labels
