"""The scorecard, ADRS and the paper's network as scikit-learn estimators."""
