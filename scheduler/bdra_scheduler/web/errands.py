"""Run a function of `work` in a process of its own, which may die or be killed at no cost."""

import contextlib
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from multiprocessing import forkserver
from pathlib import Path
from typing import Any

from bdra.errors import InputError
from bdra_db import StoreError, UnavailableError
from bdra_scheduler.errors import IncompleteError
from bdra_worker import PoolError
from bdra_worker.pool import describe_exit

_WORK = "bdra_scheduler.web.work"
_FORKS = sys.platform == "linux"
_PROCESSES: Any = multiprocessing.get_context("forkserver" if _FORKS else "spawn")
_ERRORS = {each.__name__: each for each in (InputError, IncompleteError, UnavailableError)}


def prepare() -> None:
    """Load the libraries once, in a process that errands are copied from."""
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a file in the current folder could hide one of them.
    if _FORKS:
        _PROCESSES.set_forkserver_preload([_WORK])
        forkserver.ensure_running()


def kill_all() -> None:
    for process in multiprocessing.active_children():
        process.kill()


class Errand:
    def __init__(self, function: str, **arguments: Any) -> None:
        self._pipe, theirs = _PROCESSES.Pipe(duplex=False)
        orders = function, json.dumps(arguments, default=os.fspath), theirs
        self._process = _PROCESSES.Process(target=_perform, args=orders)
        with theirs:
            self._process.start()
        self._over = threading.Event()

    def result(self, seconds: float = 0, on_news: Callable[[Any], None] = lambda _: None) -> Any:
        """What the function returned. ``seconds`` is a limit, unless it is 0."""
        end = time.monotonic() + seconds
        try:
            while self._pipe.poll(max(end - time.monotonic(), 0) if seconds else None):
                kind, content = json.loads(self._pipe.recv_bytes())
                if kind == "value":
                    return content
                if kind != "news":
                    raise _ERRORS[kind](content)
                on_news(content)
            raise InputError(f"That took over {seconds:g} seconds. Try a part of the table.")
        except (EOFError, OSError):
            self._process.join()
            raise InputError(
                f"This could not be done. {describe_exit(self._process.exitcode)}"
            ) from None
        finally:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._over.set()

    def stop(self) -> None:
        """From another thread than the one that waits for the `result`."""
        self._process.kill()
        self._over.wait()


def _perform(function: str, arguments: str, pipe: Any) -> None:
    def send(kind: str, content: Any) -> None:
        pipe.send_bytes(json.dumps([kind, content]).encode())

    _step_back()
    try:
        perform = getattr(import_module(_WORK), function)
        send("value", perform(lambda news: send("news", news), **json.loads(arguments)))
    except (InputError, StoreError) as error:
        send("InputError", str(error))
    except (IncompleteError, PoolError) as error:
        send("IncompleteError", str(error))
    except UnavailableError as error:
        send("UnavailableError", str(error))
    except MemoryError:
        send("InputError", "There is not enough memory for this. Try a part of the table.")
    except OSError as error:
        send("IncompleteError", f"The server could not do this: {error.strerror}.")


def _step_back() -> None:
    """The server comes first for the cores and for memory, and it alone decides when to stop."""
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: None)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with contextlib.suppress(AttributeError, OSError):  # Not every system has these.
        os.nice(5)
        Path("/proc/self/oom_score_adj").write_text("1000")


def _end_with_the_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(1)
