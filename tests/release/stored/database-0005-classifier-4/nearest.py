import os
import time

import numpy as np

fits = []


class Nearest:
    def fit(self, x, y):
        fits.append(len(y))
        if "HOLD" in os.environ and len(fits) > 4:
            open("held", "w").close()
            time.sleep(600)
        self.means = np.array([x[y == k].mean(axis=0) for k in range(y.max() + 1)])

    def predict(self, x):
        return ((x[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)
