"""The process that owns an accelerator. It trains the networks that tasks send, many at once."""

import contextlib
import faulthandler
import os
import socket
import sys
import threading
import traceback
from dataclasses import dataclass, field
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any

from bdra.devices import Device, Trainer
from bdra_worker import settings
from bdra_worker.shared_device import Reply

MOST_NETWORKS = 8192
"""In one block: a few for each program that a large GPU runs at once."""
_TICK_SECONDS = 0.2


@dataclass(eq=False)
class Request:
    """One task's networks."""

    trainer: Trainer
    trainings: list[Any]
    share: float | None = None
    reply: Reply = field(default_factory=Reply)
    answered: threading.Event = field(default_factory=threading.Event)
    closed: threading.Event = field(default_factory=threading.Event)
    """Set when the task has its answer, or has stopped listening."""

    def answer(self, reply: Reply) -> None:
        self.reply = reply
        self.answered.set()


class _AbandonedError(Exception):
    """No task waits for the block any longer."""


class Queue:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._waiting: list[Request] = []
        self._changed = threading.Condition()

    def put(self, request: Request) -> None:
        with self._changed:
            self._waiting.append(request)
            self._changed.notify()

    def take(self) -> list[Request]:
        """Wait for a request, and return the oldest with all that can be trained beside it."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            first, *others = self._waiting
            block = [first]
            size = len(first.trainings)
            for request in others if first.trainer.mixes_tasks else ():
                if request.trainer == first.trainer and size < MOST_NETWORKS:
                    block.append(request)
                    size += len(request.trainings)
            self._waiting = [each for each in others if each not in block]
        return [each for each in block if not each.closed.is_set()]

    def train(self, block: list[Request]) -> None:
        """Answer every request. If they fail together, each is tried alone."""
        try:
            self._train_together(block)
        except _AbandonedError:
            pass
        except Exception:
            error = traceback.format_exc()
            if len(block) == 1:
                block[0].answer(Reply(error=error))
            else:
                for request in block:
                    request.share = None
                for request in block:
                    self.train([request])

    def _train_together(self, block: list[Request]) -> None:
        def tell(share: float) -> None:
            if all(each.closed.is_set() for each in block):
                raise _AbandonedError
            for request in block:
                request.share = share

        tell(0)
        trainings = [training for request in block for training in request.trainings]
        trained, seconds = self._device.train(block[0].trainer, trainings, tell)
        networks = iter(trained)
        for request in block:
            size = len(request.trainings)
            own = list(islice(networks, size))
            request.answer(Reply(networks=own, seconds=seconds * size / len(trainings)))


def attend(connection: Connection, queue: Queue) -> None:
    """Queue what a task sends, and tell it how that goes."""
    with connection, contextlib.suppress(EOFError, OSError):
        request = Request(*connection.recv())
        queue.put(request)
        try:
            while not request.answered.wait(_TICK_SECONDS):
                connection.send(Reply(request.share))
            connection.send(request.reply)
        finally:
            request.closed.set()


def _accept(listener: socket.socket, queue: Queue) -> None:
    while True:
        connection = Connection(listener.accept()[0].detach())
        threading.Thread(target=attend, args=[connection, queue], daemon=True).start()


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    device = settings.device()
    queue = Queue(device)
    listener = socket.socket(fileno=int(sys.argv[1]))
    threading.Thread(target=_accept, args=[listener, queue], daemon=True).start()

    from bdra.methods.networks import self_check

    self_check.warm_up(device)
    while True:
        block = queue.take()
        # The tasks behind a device that hangs would wait for ever.
        faulthandler.dump_traceback_later(settings.task_seconds(), exit=True)
        queue.train(block)
        faulthandler.cancel_dump_traceback_later()
        if any(request.reply.error for request in block):
            for request in block:
                request.closed.wait()
            # One error can spoil a process's GPU for good. Then this raises, and another starts.
            self_check.warm_up(device)


if __name__ == "__main__":
    main()
