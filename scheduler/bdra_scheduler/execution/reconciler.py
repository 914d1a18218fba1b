"""Put right what crashes leave behind. Any number of reconcilers may run at once."""

import logging
import time
from typing import NoReturn

from bdra_db import UnavailableError, rounds, tasks
from bdra_db.database import Database
from bdra_worker import dispatch, settings
from bdra_worker.broker import Broker

log = logging.getLogger("bdra")


class Reconciler:
    def __init__(self, db: Database, broker: Broker) -> None:
        self._broker = broker
        self._lease = settings.lease_seconds()
        # It locks waiting tasks, and may be part of a command that is suspended.
        self._db = Database(db.url.render_as_string(hide_password=False), patience=self._lease)
        self._watching_since: float | None = None
        self._last_seen = 0.0
        self._in_outage = False

    def run(self) -> NoReturn:
        while True:
            is_busy = True
            try:
                is_busy = self.tend()
            except Exception:  # Such as tables that are being restored.
                log.exception("A pass failed.")
            time.sleep(min(self._lease / 6, 1.0 if is_busy else 2.0))

    def tend(self) -> bool:
        """Make one pass, and return whether it found work. An outage is logged once."""
        try:
            is_busy = self._pass()
        except UnavailableError as error:
            if not self._in_outage:
                log.warning("%s. Waiting for it.", str(error).rstrip("."))
            self._in_outage = True
            return False
        self._in_outage = False
        return is_busy

    def close(self) -> None:
        self._db.close()

    def _pass(self) -> bool:
        now, is_busy = self._glance()
        if not is_busy:
            return False
        # Workers may have been unable to renew while this could not watch, so they get a lease.
        calm = (self._watching_since or now) + self._lease
        if now > calm and (freed := tasks.expire_leases(self._db, blameless_before=calm)):
            log.warning("Freed %d tasks whose workers fell silent.", freed)
        rounds.wake(self._db)
        if lost := dispatch.take_back_lost(self._db, self._broker):
            log.info("Sending %d tasks again.", lost)
        dispatch.top_up(self._db, self._broker)
        return True

    def _glance(self) -> tuple[float, bool]:
        try:
            now, is_busy = tasks.time_and_activity(self._db)
        except UnavailableError:
            self._watching_since = None
            raise
        if self._watching_since is None or now - self._last_seen > self._lease:
            self._watching_since = now
        self._last_seen = now
        return now, is_busy
