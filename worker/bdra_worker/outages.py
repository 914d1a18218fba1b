"""Wait for a database that is down, so that finished work is never dropped."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from bdra_db import UnavailableError

Value = TypeVar("Value")

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0

log = logging.getLogger("bdra")


def with_retries(call: Callable[[], Value]) -> Value:
    """Repeat ``call`` until the database answers, and return its value."""
    pause = _FIRST_PAUSE
    while True:
        try:
            return call()
        except UnavailableError as error:
            if pause == 4 * _FIRST_PAUSE:  # Say it once, and not for a blip.
                log.warning("%s. Waiting for it.", str(error).rstrip("."))
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
