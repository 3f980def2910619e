import numpy as np
import pytest
import torch
from sklearn.datasets import load_iris, load_wine

import mlab
from mlab.data.generators import GENERATORS
from tests.support import assert_same


@pytest.mark.parametrize("name", GENERATORS)
def test_generators_follow_count_noise_and_seed(name):
    def plane(**options):
        data = mlab.dataset(name, **options)
        return np.column_stack([data.x[:, 0], data.y]) if data.regression else data.x

    assert_same(plane(count=50, seed=4), plane(count=80, seed=4)[:50])
    assert (plane(noise=0.1, seed=1) != plane(noise=0.1, seed=2)).all()
    noise = plane(count=4_000, noise=0.3) - plane(count=4_000, noise=0)
    assert noise[:, 1].std() == pytest.approx(0.3, rel=0.05)
    assert plane(count=0).shape == (0, 2)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("xor", lambda x, y: x * y < 0),
        ("circles", lambda x, y: np.hypot(x, y) > 1),
        ("checkerboard", lambda x, y: (np.floor(x) + np.floor(y)) % 2),
        ("moons", lambda x, y: np.isclose(np.hypot(x - 1, y - 0.5), 1)),
    ],
)
def test_clean_shapes_are_what_their_names_say(name, rule):
    data = mlab.dataset(name, noise=0)
    assert_same(data.y, rule(*data.x.T))


def test_tables_equal_scikit_learns_copies():
    assert_same(
        mlab.dataset("iris", x=0, y="sepal_width_cm").x, load_iris().data[:, :2]
    )
    wine = mlab.dataset("wine", x="proline", y=0)
    assert_same((wine.x, wine.y), (load_wine().data[:, [12, 0]], load_wine().target))


def test_rows_with_missing_values_are_left_out_and_counted():
    data = mlab.dataset("penguins")
    assert (len(data), data.source.dropped) == (342, 2)
    assert data.names == ("bill length (mm)", "bill depth (mm)")
    assert mlab.dataset("penguins", label="sex").source.dropped == 11


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"x": "year", "y": 7}, "both year"),
        ({"x": "island"}, "holds text"),
        ({"y": "wings"}, "Unknown penguins column 'wings'"),
        ({"count": 5}, "not count"),
    ],
)
def test_bad_columns(options, cause):
    with pytest.raises(mlab.InputError, match=cause):
        mlab.dataset("penguins", **options)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ([10, 9, 10], (9, 10)),
        (["10", "9", "-1"], ("-1", "9", "10")),
        (["b", "10", "9"], ("10", "9", "b")),
        ([True, False, True], (False, True)),
        (torch.tensor([1, -1, 1]), (-1, 1)),
    ],
)
def test_classes_are_sorted_numerically_when_they_can_be(labels, classes):
    assert mlab.points(np.eye(3, 2), labels).classes == classes
