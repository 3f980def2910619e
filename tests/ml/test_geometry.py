import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from mlab.ml.geometry import Voronoi, foot, signed_distance
from mlab.ml.separability import separate

SEEDS = st.integers(0, 10**6)


def test_known_signed_distance():
    w, points = np.array([3.0, 4]), np.array([[3.0, 4], [0, 0]])
    assert signed_distance(points, w, -5) == pytest.approx([4, -1])
    assert foot(points, w, -5) == pytest.approx(np.array([[0.6, 0.8]] * 2))


@given(SEEDS, st.integers(2, 9), st.booleans(), st.booleans(), st.integers(-12, 12))
def test_separability_agrees_with_a_linear_program(seed, n, bias, on_grid, scale):
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 3, (n, 2)) * 1.0 if on_grid else rng.normal(size=(n, 2))
    y = np.resize([-1.0, 1.0], n)
    z = y[:, None] * np.column_stack([x, np.ones(n) * bias])
    feasible = linprog(np.zeros(3), -z, -np.ones(n), bounds=(None, None)).success
    found = separate(x * (10.0**scale, 1), y, bias)
    assert (found.normal is not None) == feasible
    if not feasible:
        assert found.weights @ z == pytest.approx(0, abs=1e-9)


@given(SEEDS, st.integers(1, 30), st.sampled_from(["plane", "line", "grid"]))
def test_voronoi_walls_are_exactly_where_the_nearest_site_changes(seed, n, kind):
    rng = np.random.default_rng(seed)
    sites = rng.normal(size=(n, 2))
    sites = {"plane": sites, "line": sites[:, :1] * (1, 2), "grid": sites.round()}[kind]
    distinct = np.unique(sites, axis=0)
    walls = Voronoi(sites, 12).edges()
    assert (len(walls) == 0) == (len(distinct) == 1)
    on_walls = np.linspace(walls[:, 0], walls[:, 1], 40).reshape(-1, 2)
    nearest = np.sort(cdist(on_walls, distinct), axis=1)
    assert nearest[:, 0] == pytest.approx(nearest[:, :2].max(axis=1), abs=1e-6)
    a, b = rng.uniform(-4, 4, (2, 2))
    owners = cdist(np.linspace(a, b, 4_000), distinct).argmin(axis=1)

    def side(p, q, r):
        return ((q - p) @ (1, -1j) * ((r - p) @ (1, 1j))).imag > 0

    p, q = walls.transpose(1, 0, 2)
    crossed = (side(a, b, p) != side(a, b, q)) & (side(p, q, a) != side(p, q, b))
    assert crossed.sum() >= np.count_nonzero(np.diff(owners))
