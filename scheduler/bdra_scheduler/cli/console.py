"""Run a command: check its options, say what goes on, and turn errors into an exit status."""

import contextlib
import io
import logging
import os
import signal
import sys
from argparse import Namespace
from importlib import import_module
from typing import TYPE_CHECKING

from bdra.errors import InputError
from bdra.loading import uncollected
from bdra_db import StoreError, UnavailableError
from bdra_scheduler.errors import IncompleteError
from bdra_scheduler.report.escaping import for_terminal
from bdra_scheduler.report.progress import progress_bar, table_lines
from bdra_worker import PoolError

if TYPE_CHECKING:
    from bdra_scheduler.options import Options
    from bdra_scheduler.planning.datasets import Description

# The exit statuses.
DONE = 0
INCOMPLETE = 1
WORSE = 1
BAD_INPUT = 2

log = logging.getLogger("bdra")


def run(arguments: Namespace) -> int:
    """Import the command's module, run the command and return its exit status."""
    # A setting's flag sets its variable, which is how child processes learn of it.
    for name, value in vars(arguments).items():
        if name.startswith("BDRA_"):
            os.environ[name] = value if isinstance(value, str) else " ".join(value)
    _log_to_standard_error()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows gets the system's code page, which cannot hold every label.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    module, function = arguments.handler.split(".")
    try:
        with uncollected():
            handler = getattr(import_module(f"{__package__}.{module}"), function)
        status = handler(arguments)
        sys.stdout.flush()
    except (InputError, StoreError) as error:
        return _stop(str(error), BAD_INPUT)
    except (IncompleteError, PoolError) as error:
        return _stop(str(error), INCOMPLETE)
    except UnavailableError as error:
        return _stop(f"{str(error).rstrip('.')}. `bdra doctor` tells more.", INCOMPLETE)
    except KeyboardInterrupt as stop:
        told = " ".join(["Interrupted.", *getattr(stop, "__notes__", ())])
        return _stop(told, 128 + signal.SIGINT)
    except BrokenPipeError:  # As under `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE
    except OSError as error:
        return _stop(f"{error.filename or 'Stopped'}: {error.strerror or error}.", BAD_INPUT)
    return status or DONE


def _stop(message: str, status: int) -> int:
    with contextlib.suppress(BrokenPipeError):
        print("bdra:", "\n".join(map(for_terminal, message.splitlines())), file=sys.stderr)
    return status


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        kind = "Warning: " if record.levelno >= logging.WARNING else ""
        lines = self.format(record).splitlines() if record.exc_info else [record.getMessage()]
        print(kind + "\n".join(map(for_terminal, lines)), file=sys.stderr)


def _log_to_standard_error() -> None:
    log.handlers = [_Handler()]
    log.propagate = False
    log.setLevel(logging.INFO)


def options_of(arguments: Namespace) -> "Options":
    """Check the flags that are options."""
    from bdra_scheduler.options import Options, declared

    names = [option.name for option in declared(arguments.command)]
    return Options.of({name: getattr(arguments, name) for name in names}, from_text=True)


class _Console:
    """The observer of a workflow that a command runs."""

    progress = staticmethod(progress_bar)

    def read(self, table: "Description") -> None:
        for line in table_lines(table):
            self.note(line)
        for warning in table.warnings:
            self.warn(warning)

    def note(self, text: str) -> None:
        log.info("%s", text)

    def warn(self, text: str) -> None:
        log.warning("%s", text)


STDERR = _Console()
