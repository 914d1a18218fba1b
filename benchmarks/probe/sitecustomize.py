"""On the PYTHONPATH, this makes each pool process keep count of its CPU seconds in kernels."""

import os
import sys
import time

if "bdra_worker.child" in sys.orig_argv:
    import numpy as np

    from bdra.methods.adrs import counting, scoring
    from bdra.methods.networks import kernel

    # A mapped file, since the process is killed when the sweep ends.
    total = np.memmap(f"{os.environ['KERNEL_SECONDS']}/{os.getpid()}", float, "w+", shape=1)

    def timed(function):
        def call(*arguments):
            compiled, start = len(function.native.signatures), time.thread_time()
            result = function(*arguments)
            if len(function.native.signatures) == compiled:  # Otherwise most of it was compiling.
                total[0] += time.thread_time() - start
            return result

        return call

    kernel._descend = timed(kernel._descend)
    scoring._score = timed(scoring._score)
    counting.place, counting.fill = timed(counting.place), timed(counting.fill)
