"""What Prometheus is told."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bdra_db import STATES, UnavailableError
from bdra_scheduler.web.site import Site
from bdra_scheduler.workflows import jobs

_BUCKETS = 0.001, 0.01, 0.1, 1, 10, 100


class RequestTimer:
    """Middleware that times each request until its answer begins."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "bdra_request_seconds",
            "The time that requests took.",
            ["route", "status"],
            buckets=_BUCKETS,
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def timed(message: Message) -> None:
            if "status" in message:
                route = getattr(scope.get("route"), "path", "")
                self._seconds.labels(route, message["status"]).observe(time.perf_counter() - start)
            await send(message)

        await self._app(scope, receive, timed)


class WorkCollector(Collector):
    """Counts comparisons, tasks and workers, unless the database is out of reach."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with contextlib.suppress(UnavailableError):
            states = Counter(each.state for each in self._site.comparisons.store.all())
            yield _by_state("bdra_comparisons", "The comparisons that this service has.", states)
            tasks: Counter[str] = Counter()
            for job in jobs.listing(None).jobs:
                tasks.update(job.progress.tasks)
            yield _by_state("bdra_tasks", "The tasks of all sweeps and fits.", tasks)
            yield GaugeMetricFamily("bdra_workers", "The live workers.", len(jobs.live_workers()))


def _by_state(name: str, meaning: str, counts: Counter[str]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(name, meaning, labels=["state"])
    for state in STATES:
        family.add_metric([state], counts[state])
    return family
