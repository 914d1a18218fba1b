"""Call a function of `work` in a process of its own, which may die or be killed at no cost.

Arguments, results and errors travel as JSON.
"""

import contextlib
import json
import multiprocessing
import os
import signal
import sys
import threading
from importlib import import_module
from multiprocessing import forkserver
from pathlib import Path
from typing import Any

from bdra.errors import InputError, message_of
from bdra.messages import Message
from bdra_db import StoreError, UnavailableError
from bdra_scheduler.errors import IncompleteError
from bdra_worker import PoolError
from bdra_worker.pool import describe_exit

_WORK = "bdra_scheduler.web.work"
_FORKS = sys.platform == "linux"
_CONTEXT: Any = multiprocessing.get_context("forkserver" if _FORKS else "spawn")
_ERRORS = {each.__name__: each for each in (InputError, IncompleteError, UnavailableError)}


def prepare() -> None:
    """Load the libraries once, in a process that the others are forked from."""
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a file in the current folder could hide one of them.
    if _FORKS:
        # pyarrow's allocator would start a thread, and a process with threads is unsafe to fork.
        os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
        _CONTEXT.set_forkserver_preload([_WORK])
        forkserver.ensure_running()


def kill_all() -> None:
    for process in multiprocessing.active_children():
        process.kill()


class ProcessCall:
    """A function that has been started in a new process."""

    def __init__(self, function: str, **arguments: Any) -> None:
        self._pipe, childs_end = _CONTEXT.Pipe(duplex=False)
        encoded = json.dumps(arguments, default=os.fspath)
        self._process = _CONTEXT.Process(target=_run, args=(function, encoded, childs_end))
        with childs_end:
            self._process.start()

    @property
    def is_done(self) -> bool:
        return bool(self._pipe.poll())

    def result(self, seconds: float | None = None) -> Any:
        """Wait at most ``seconds``, and return what the function returned or raise its error."""
        try:
            if not self._pipe.poll(seconds):
                raise InputError(f"That took over {seconds:g} seconds. Try a part of the table.")
            error, content = json.loads(self._pipe.recv_bytes())
        except (EOFError, OSError):
            self._process.join()
            how = describe_exit(self._process.exitcode)
            raise InputError(f"This could not be done. {how}") from None
        finally:
            self.kill()
        if error:
            raise _ERRORS[error](Message.loads(content))
        return content

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _run(function: str, arguments: str, pipe: Any) -> None:
    """In the new process: send the name of an error and its message, or None and the result."""
    _defer_to_the_server()
    try:
        reply = None, getattr(import_module(_WORK), function)(**json.loads(arguments))
        pipe.send_bytes(json.dumps(reply).encode())
        return
    except (InputError, StoreError) as error:
        failure = "InputError", message_of(error).dumps()
    except (IncompleteError, PoolError) as error:
        failure = "IncompleteError", message_of(error).dumps()
    except UnavailableError as error:
        failure = "UnavailableError", str(error)
    except MemoryError:
        failure = "InputError", "There is not enough memory for this. Try a part of the table."
    except OSError as error:
        failure = "IncompleteError", f"The server could not do this: {error.strerror}."
    pipe.send_bytes(json.dumps(failure).encode())


def _defer_to_the_server() -> None:
    """Let the server come first for the cores and for memory, and alone decide when this stops."""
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
