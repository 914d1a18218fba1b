"""What a user of scikit-learn would write in place of `bdra compare`. It prints mean errors.

It is given the table, and a file with the comparison's splits and methods. The scorecard, ADRS and
the network are bdra's own estimators, so only the rest of the work differs.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectFromModel, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bdra import ADRSClassifier, ADRSTransformer, ANNClassifier, ScorecardClassifier

ENCODING = make_column_transformer(
    (
        make_pipeline(SimpleImputer(), StandardScaler()),
        make_column_selector(dtype_include="number"),
    ),
    remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
)
MODELS = {
    "majority": DummyClassifier(),
    "scorecard": ScorecardClassifier(),
    "adrs": ADRSClassifier(),
    "logistic": LogisticRegression(max_iter=1000),
    "forest": RandomForestClassifier(),
    "boosting": HistGradientBoostingClassifier(l2_regularization=1),
    "ann": ANNClassifier(),
}


def pipeline(before, columns, model):
    def by(ranker):
        return SelectFromModel(ranker, threshold=-float("inf"), max_features=columns)

    steps = {
        "none": [ENCODING] * (model not in ("majority", "scorecard", "adrs")),
        "adrs": [ADRSTransformer().set_output(transform="pandas"), ENCODING],
        "pca": [ENCODING, PCA(0.9)],
        "univariate": [ENCODING, SelectKBest(k=columns)],
        "lasso": [ENCODING, by(Lasso(0.01))],
        "importance": [ENCODING, by(RandomForestClassifier(min_samples_leaf=3))],
    }
    return make_pipeline(*steps[before], MODELS[model])


asked, x = json.loads(Path(sys.argv[2]).read_text()), pd.read_csv(sys.argv[1])
y = pd.factorize(x.pop(asked["target"]))[0]
options = {"cv": asked["splits"], "n_jobs": 2, "error_score": "raise"}
for method in asked["methods"]:
    print(1 - cross_validate(pipeline(*method), x, y, **options)["test_score"].mean())
