"""Wait for a database that is down, so that finished work is never dropped."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from bdra_db import UnavailableError

Value = TypeVar("Value")

_LONGEST_PAUSE = 2.0

log = logging.getLogger("bdra")


def with_retries(call: Callable[[], Value]) -> Value:
    """Repeat ``call`` until the database answers."""
    pause, told = 0.05, False
    while True:
        try:
            return call()
        except UnavailableError as error:
            if pause >= 0.2 and not told:
                log.warning("%s. Waiting for it.", str(error).rstrip("."))
                told = True
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
