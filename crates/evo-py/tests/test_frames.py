"""A frame of any kind gives what its file gives."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import evobayes

pytestmark = pytest.mark.filterwarnings("ignore::evobayes.EvoWarning")
ROWS = 80


@pytest.fixture
def columns():
    """Two regimes on shuffled days with a gap, with a missing value in every column but the dates."""
    rng, regime = np.random.default_rng(0), np.arange(ROWS) // 20 % 2
    made = {
        "day": np.datetime64("2024-01-01") + np.arange(ROWS) + 3 * (np.arange(ROWS) > 50),
        "size": rng.normal(4 * regime),
        "single": rng.normal(regime).astype(np.float32),
        "count": rng.poisson(2 + 5 * regime).astype(object),
        "mood": np.array(["=calm", 'a,"b"', "é\nè"], object)[regime + rng.integers(2, size=ROWS)],
    }
    made["size"][3], made["single"][4], made["count"][5], made["mood"][6] = np.nan, np.nan, None, None
    order = rng.permutation(ROWS)
    return {name: values[order] for name, values in made.items()}


def fit(data):
    return evobayes.fit_hmm(data, states=2, time="day", columns=["size", "single", "count:poisson", "mood"])


def in_pandas(columns):
    return pd.DataFrame(columns).astype({"count": "Int64", "mood": "category"})


def in_polars(columns):
    cells = {name: one.tolist() if one.dtype == object else one for name, one in columns.items()}
    return pl.DataFrame(cells, nan_to_null=True).cast({"mood": pl.Categorical})


@pytest.mark.parametrize(
    "make",
    [
        dict,
        in_pandas,
        in_polars,
        lambda one: in_pandas(one).set_index("day"),
        lambda one: in_polars(one).lazy(),
    ],
)
def test_every_kind_of_frame_gives_what_its_file_gives(columns, make):
    in_pandas(columns).to_csv("data.csv", index=False)
    assert fit(make(columns)).to_dict() == fit("data.csv").to_dict()


@pytest.mark.parametrize("dtype", [object, "string[python]"])
def test_text_is_read_by_its_value_whether_or_not_rows_share_objects(dtype):
    rng, rows = np.random.default_rng(1), 60_000
    days, kinds = rng.integers(1, 29, rows), rng.integers(3, size=rows)
    dates = [f"2024-02-{day:02}" for day in days]
    lines = pd.DataFrame({"date": dates, "variant": np.array(["BA.1", "BA.2", "XBB"], object)[kinds]})
    lines.loc[::97, "date"] = None
    lines.to_csv("data.csv", index=False)
    strided = lines[::-1].astype(dtype)[::-1]
    assert evobayes.fit_selection(strided).to_dict() == evobayes.fit_selection("data.csv").to_dict()


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-30", periods=ROWS, freq="h", tz="Europe/Berlin"),
        pd.date_range("2024-01-01", periods=ROWS, freq="B"),
        pd.period_range("2020-01", periods=ROWS, freq="M"),
    ],
)
def test_an_index_of_dates_orders_the_rows(columns, index):
    series = pd.Series(columns["size"], index, name="size")[::-1]
    series.to_csv("data.csv")
    model = evobayes.fit_hmm(series, states=2)
    assert model.to_dict() == evobayes.fit_hmm("data.csv", states=2).to_dict()
    assert model.score(series) == pytest.approx(model.score(series.sort_index()))


def test_arrays_have_the_columns_of_a_file_without_a_header():
    rows = np.random.default_rng(0).normal(size=(50, 2))
    np.savetxt("data.csv", rows, delimiter=",")
    expected = evobayes.fit_mixture("data.csv", components=2).to_dict()
    for same in rows, np.asfortranarray(rows), rows.tolist(), rows.astype(">f8"), np.ma.array(rows):
        assert evobayes.fit_mixture(same, components=2).to_dict() == expected


def test_a_masked_cell_is_missing():
    values = np.ma.masked_equal([1, 2, -999, 5, 3, 9], -999)
    assert evobayes.fit_mixture(values, components=1).to_dict()["fit"]["observations"] == 5


def test_numbers_can_name_sequences_however_long():
    ids = np.repeat([2**60, 2**60 + 1], 20)
    for names in ids, ids % 2 + 0.5:
        frame = pd.DataFrame({"run": names, "x": np.random.default_rng(0).normal(size=40)})
        scores = evobayes.score(evobayes.fit_hmm(frame, states=1, sequence="run"), frame).to_dict()
        assert [one["name"] for one in scores["sequences"]] == [str(name) for name in np.unique(names)]


def test_tables_come_back_in_the_kind_that_was_given(columns):
    frame = in_pandas(columns).set_index("day")
    model = fit(frame)
    states = model.infer(frame)
    pd.testing.assert_frame_equal(states[frame.columns], frame)
    assert list(states["state"]) == list(model.infer(in_polars(columns))["state"])
    assert list(states["state"]) == list(model.infer(columns)["state"])
    assert set(model.infer(columns)["mood"]) == set(columns["mood"])
    for data, kind in (frame, pd.DataFrame), (in_polars(columns), pl.DataFrame), (columns, dict):
        assert isinstance(model.infer(data), kind) and isinstance(fit(data).sample(rows=3), kind)
        assert np.asarray(model.forecast(data, horizon=2)["day"]).dtype.kind == "M"
