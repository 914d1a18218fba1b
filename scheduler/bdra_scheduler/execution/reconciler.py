"""Put right what crashes leave behind. Any number of reconcilers may run at once."""

import logging
import time
from typing import NoReturn

from bdra_db import leases
from bdra_db.database import Database
from bdra_db.errors import UnavailableError
from bdra_worker import dispatch, settings
from bdra_worker.broker import Broker

log = logging.getLogger("bdra")


class Reconciler:
    def __init__(self, db: Database, broker: Broker) -> None:
        self._broker, self._lease = broker, settings.lease_seconds()
        # It locks waiting tasks, and may be part of a command that is suspended.
        self._db = Database(db.url.render_as_string(hide_password=False), patience=self._lease)
        self._watching_since: float | None = None
        self._last_seen = 0.0
        self._in_outage = False

    def run(self) -> NoReturn:
        while True:
            try:
                self.tend()
            except Exception:  # Such as tables that are being restored.
                log.exception("A pass failed.")
            time.sleep(min(self._lease / 6, 1.0))

    def tend(self) -> None:
        """One pass. An outage is logged once, and the next pass tries again."""
        try:
            if freed := self._expire():
                log.warning("Freed %d tasks whose workers fell silent.", freed)
            if lost := dispatch.take_back_lost(self._db, self._broker):
                log.info("Sending %d tasks again.", lost)
            dispatch.top_up(self._db, self._broker)
        except UnavailableError as error:
            if not self._in_outage:
                log.warning("%s. Waiting for it.", str(error).rstrip("."))
            self._in_outage = True
        else:
            self._in_outage = False

    def close(self) -> None:
        self._db.close()

    def _expire(self) -> int:
        """Workers may have been unable to renew while this could not watch, so they get a lease."""
        try:
            now = leases.now(self._db)
        except UnavailableError:
            self._watching_since = None
            raise
        if self._watching_since is None or now - self._last_seen > self._lease:
            self._watching_since = now
        self._last_seen = now
        calm = self._watching_since + self._lease
        return leases.expire(self._db, blameless_before=calm) if now > calm else 0
