"""What a careful user does with LightGBM: python lightgbm_by_hand.py TABLE FRESH OUT

It tries three sizes of tree with early stopping, fits the best again on all rows, and writes the
fresh rows' probabilities. The target is y.
"""

import sys

import lightgbm
import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

table, fresh, out = sys.argv[1:]
known = pd.read_parquet(table)
x, y = known.drop(columns="y"), known["y"]
x_fit, x_stop, y_fit, y_stop = train_test_split(x, y, test_size=0.1, stratify=y, random_state=0)
tried = []
for leaves in (31, 127, 511):
    model = lightgbm.LGBMClassifier(num_leaves=leaves, n_estimators=600, reg_lambda=1, verbose=-1)
    model.fit(
        x_fit,
        y_fit,
        eval_set=[(x_stop, y_stop)],
        callbacks=[lightgbm.early_stopping(30, verbose=False)],
    )
    [loss] = model.best_score_["valid_0"].values()
    tried.append((loss, leaves, model.best_iteration_))
_, leaves, trees = min(tried)
model = lightgbm.LGBMClassifier(num_leaves=leaves, n_estimators=trees, reg_lambda=1, verbose=-1)
np.save(out, model.fit(x, y).predict_proba(pd.read_parquet(fresh).drop(columns="y")))
