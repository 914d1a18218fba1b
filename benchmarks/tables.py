"""Random tables whose class follows a known rule."""

import numpy as np


def with_a_rule(n_rows, n_columns):
    """A rule on three columns, with one label in twenty flipped."""
    random = np.random.default_rng(0)
    x = random.random((n_rows, n_columns))
    y = (((x[:, 1] > 0.3) & (x[:, 5] < 0.6)) | (x[:, 9] > 0.85)) ^ (random.random(n_rows) < 0.05)
    return x, y


def with_a_diagonal(n_rows, n_columns):
    """A table follows this boundary in many small steps."""
    x = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return x, x[:, 1] + x[:, 5] > 0
