"""Reading a large table against pandas, and saving against training again."""

import numpy as np
import pandas as pd
import pytest

import mlab
from mlab.data.tables.reader import read_file
from tests.benchmarks.timing import in_turns, report, seconds


@pytest.mark.parametrize(
    ("name", "digits", "form"),
    [
        ("four decimals", 4, {}),
        ("full precision", 17, {}),
        ("semicolons and decimal commas", 4, {"sep": ";", "decimal": ","}),
    ],
)
def test_a_million_rows(tmp_path, name, digits, form):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(size=(10**6, 9)).round(digits), columns=list("abcdefghi")
    )
    frame.loc[::1_000, "c"] = np.nan
    frame["kind"] = rng.choice(["setosa", "virginica", "été"], len(frame))
    frame.to_csv(path := tmp_path / "large.csv", index=False, **form)
    mlab.Run("svm")
    ours, whole, theirs = in_turns(
        lambda i: read_file(path),
        lambda i: mlab.Run("svm", path, sample=2_000),
        lambda i: pd.read_csv(path, **form),
        repeats=9,
    )
    np.testing.assert_array_equal(read_file(path).columns[2].values, frame["c"])
    assert report(f"A million rows, {name}", ours, theirs, 0.67)
    assert report("The same, to a sampled run", whole, theirs, 0.67)


def test_opening_a_trained_run(tmp_path):
    run, path = mlab.Run("gan").finish(), tmp_path / "a.mlab"
    training = seconds(lambda i: mlab.Run("gan").finish(), 1)
    assert report(
        "Saving the trained GAN", seconds(lambda i: run.save(path), 5), training, 10
    )
    assert report("Opening it", seconds(lambda i: mlab.load(path), 5), training, 10)
