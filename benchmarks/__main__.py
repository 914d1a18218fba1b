"""Run the benchmarks that are named, or all that need no GPU, and print the docs' tables."""

import subprocess
import sys

NAMES = [
    "kernel",
    "paper",
    "commands",
    "compare",
    "checks",
    "scorecard",
    "credit",
    "recommendation",
    "race",
    "alternatives",
    "number_card",
    "regression",
    "derived",
    "validation",
    "classifier",
    "selection",
    "fit",
    "reading",
    "serving",
    "cluster",
    "dispatch",
    "million",
    "soak",
    "large",
    "large_number",
]

for name in sys.argv[1:] or NAMES:
    print(f"## {name}\n", flush=True)
    # Each has a process of its own, since some confine themselves to one core.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
