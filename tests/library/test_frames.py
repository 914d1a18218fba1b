"""The estimators go by columns' names, in any library's DataFrame."""

import polars as pl
import pyarrow as pa
import pytest

from bdra import ADRSClassifier, ADRSTransformer, ANNClassifier
from tests.tables import students

TABLE = students(noise=0)
X, Y = TABLE[["hours", "height"]], TABLE["result"]


@pytest.mark.parametrize(
    "estimator", [ADRSClassifier(), ADRSTransformer(), ANNClassifier(epochs=5)]
)
@pytest.mark.parametrize(
    "form",
    [pl.from_pandas, pa.table, lambda x: x, lambda x: x.rename(columns=X.columns.get_loc)],
    ids=["polars", "arrow", "pandas", "numbered"],
)
def test_another_order_of_columns_is_refused(estimator, form):
    estimator.fit(form(X), Y)
    apply = getattr(estimator, "predict", None) or estimator.transform
    assert len(apply(form(X))) == len(X)
    with pytest.raises(ValueError, match="same order"):
        apply(form(X[["height", "hours"]]))


@pytest.mark.libraries
def test_a_polars_frame_keeps_its_names_text_and_nulls():
    x = TABLE.drop(columns="result").mask(TABLE.index.to_series() % 10 == 0, axis=0)
    coded = pl.from_pandas(x).with_columns(pl.col("activity").cast(pl.Categorical))
    by_polars, by_pandas = ADRSClassifier().fit(coded, pl.Series(Y)), ADRSClassifier().fit(x, Y)
    assert by_polars.selected_features_ == ["hours", "activity"]
    assert by_polars.table_.equals(by_pandas.table_)
    assert (by_pandas.predict(coded) == by_polars.predict(x)).all()
