"""The classifiers that ADRS is set beside, in a form that a sweep can name."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier


class PrunedTree:
    """Cost-complexity pruning, at the best of up to 12 strengths by 5-fold cross-validation."""

    def fit(self, x, y):
        path = DecisionTreeClassifier(random_state=0).cost_complexity_pruning_path(x, y)
        strengths = np.unique(path.ccp_alphas.clip(0))[::-1]
        # Denser towards the strong end, where each step removes the most.
        places = np.unique(np.geomspace(1, len(strengths), 12).round().astype(int)) - 1
        folds = list(KFold(5, shuffle=True, random_state=0).split(x))

        def right(strength):
            tree = DecisionTreeClassifier(random_state=0, ccp_alpha=strength)
            return sum((tree.fit(x[a], y[a]).predict(x[b]) == y[b]).sum() for a, b in folds)

        best = max(strengths[places], key=right)
        self.tree = DecisionTreeClassifier(random_state=0, ccp_alpha=best).fit(x, y)

    def predict(self, x):
        return self.tree.predict(x)


class Logistic:
    def fit(self, x, y):
        self.scaler = StandardScaler().fit(x)
        self.model = LogisticRegression(max_iter=1000).fit(self.scaler.transform(x), y)

    def predict(self, x):
        return self.model.predict(self.scaler.transform(x))
