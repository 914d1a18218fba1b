"""A comparison as it runs and when it is done, the list of all sweeps, and stopping one."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import Response

from bdra.messages import Message, Option
from bdra_db.comparisons import Comparison
from bdra_db.status import Status
from bdra_scheduler.report import jobs as shown
from bdra_scheduler.report.plain_words import REMEDIES, plainly
from bdra_scheduler.web.folder import SHOWN
from bdra_scheduler.web.pages import words
from bdra_scheduler.web.pages.rendering import page, see
from bdra_scheduler.web.site import Site, site_of
from bdra_scheduler.wording import joined
from bdra_scheduler.workflows import jobs
from bdra_worker import settings

_UNDOINGS = {"group": "Compare again with no groups", "time": "Compare again on random rows"}

router = APIRouter(prefix="/sweeps")


@router.get("")
def everything(request: Request) -> Response:
    ours = {each.name: each for each in site_of(request).comparisons.store.all()}
    listing = jobs.listing(None)
    latest_first = sorted(listing.jobs, key=lambda job: -job.submitted_at)
    rows = [(job, ours.get(job.name), shown.state_of(job)) for job in latest_first]
    workers = jobs.live_workers() if settings.broker_url() else None
    return page(
        "sweeps.html",
        rows=rows,
        names_owners=len({job.owner for job in listing.jobs}) > 1,
        workers=workers,
        full_disk=listing.full_disk,
    )


@router.get("/{name}")
def sweep(name: str, request: Request) -> Response:
    site = site_of(request)
    asked = site.comparisons.get(name)
    listing = site.listing(name)
    [job] = listing.jobs
    is_done = asked.state == "done" if asked else not job.progress.active
    if is_done and (place := site.shown(name)):
        return _result(site, job, asked, place)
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
    if asked and (asked.state != "done" or _shown(site.folder.of_comparison(name))["missing"]):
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


def _shown(place: Path) -> dict[str, Any]:
    """Earlier releases wrote only sentences above the body, and every check as a warning."""
    content: dict[str, Any] = json.loads((place / SHOWN).read_bytes())
    return {"figures": "", "story": "", "notes": [], "routine": 0} | content


def _result(site: Site, job: Status, asked: Comparison | None, place: Path) -> Response:
    found = _shown(place)
    checks = [(check, *_remedy(asked, check)) for check in found["checks"]]
    n_warnings = len(checks) - found["routine"]
    trained = site.model(job.name).predictor.trained
    return page(
        "result.html",
        job=job,
        asked=asked,
        found=found,
        warnings=checks[:n_warnings],
        done=checks[n_warnings:],
        causes=_causes(job.name) if found["missing"] else {},
        trained=trained,
    )


def _remedy(asked: Comparison | None, check: dict[str, Any]) -> tuple[str, str]:
    """Return a link to the same question with the option that a check names, and its text."""
    message = Message.load(check)
    option = next((part for part in message.parts if isinstance(part, Option)), None)
    if asked is None or option is None or option.name not in REMEDIES or option.value is None:
        return "", ""
    values = message.columns if option.name in words.TREATMENTS else [str(option.value)]
    query = urlencode({"like": asked.name, option.name: values}, doseq=True)
    text = f"Compare {REMEDIES[option.name].format(joined(values))}"
    if message.action in ("grouped", "timed"):
        text = _UNDOINGS[option.name]
    return f"/uploads/{asked.upload}?{query}", text


def _causes(name: str) -> dict[str, list[str]]:
    """Return the failed tasks' labels, by cause."""
    labels = defaultdict(list)
    for failure in jobs.failures(name):
        cause = plainly(Message.loads(failure.refusal)) if failure.refusal else failure.cause
        labels[cause].append(failure.label)
    return labels
