"""Estimators that give tests a hold on a running task. A file's presence sets each off."""

import contextlib
import os
import signal
import time
import warnings
from pathlib import Path

import numpy as np


class Nearest:
    """Predicts the class with the nearest mean."""

    def __init__(self, file=""):
        self.file = Path(file)

    def fit(self, x, y):
        if self.file.is_file():
            self.trouble()
        self.means = np.array([x[y == k].mean(axis=0) for k in range(y.max() + 1)])

    def predict(self, x):
        return ((x[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)


class Bends:
    """Makes no trouble. Its power changes which mean is nearest."""

    def __init__(self, power=1):
        self.power = power

    def fit(self, x, y):
        pass

    def transform(self, x):
        return np.abs(x) ** self.power


class Waits(Nearest):
    def trouble(self):
        self.file.with_name(f"waiting-{os.getpid()}").touch()
        while self.file.is_file():
            time.sleep(0.02)


class Dawdles(Nearest):
    def trouble(self):
        with contextlib.suppress(FileNotFoundError):
            time.sleep(float(self.file.read_text() or 0.05))


class Raises(Nearest):
    def trouble(self):
        print("noise on standard output")
        raise ArithmeticError("the estimator's own fault")


class Unportable(Nearest):
    def trouble(self):
        if "BROKEN_MACHINE" in os.environ:
            raise OSError("this machine is broken")
        time.sleep(0.5)


class Warns(Nearest):
    def trouble(self):
        warnings.warn("This is said only in a worker.", DeprecationWarning, stacklevel=1)


class Dies(Nearest):
    def trouble(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Hoards(Nearest):
    def trouble(self):
        """Only for a container with less memory than this."""
        self.hoard = [np.ones(2**24) for _ in range(16)]
