"""`bdra run paper` from an empty compile cache: time, memory, and time outside the kernels."""

import json
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measuring import BDRA, print_table, run, use_cores


def row(*flags):
    with tempfile.TemporaryDirectory() as folder:
        (counts := Path(folder, "kernels")).mkdir()
        settings = {
            "NUMBA_CACHE_DIR": f"{folder}/numba",
            "PYTHONPATH": str(Path(__file__).with_name("probe")),
            "KERNEL_SECONDS": str(counts),
        }
        done = run([*BDRA, "run", "paper", "--json", *flags], cwd=folder, env=os.environ | settings)
        inside = sum(np.fromfile(file)[0] for file in counts.iterdir())
    figures = done.seconds, inside, done.cpu_seconds - inside, done.megabytes
    return [f"{json.loads(done.output)['results']:,}", *(f"{x:.0f}" for x in figures)]


use_cores(2)
print_table(
    ["Results", "Seconds", "CPU seconds in kernels", "CPU seconds outside", "Largest process (MB)"],
    [row(), row("--repeats", 1)],  # One split shows what compiling, imports and the report take.
)
