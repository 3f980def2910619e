"""Exact answers under the absolute loss, which has no formula for them."""

import numpy as np


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """A minimiser of Σ weight·|z − value|."""
    order = values.argsort()
    below = weights[order].cumsum()
    return float(values[order[below.searchsorted(below[-1] / 2)]])


def mean_distance(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The mean of |z − value| at each place z, from one sort."""
    ordered, n = np.sort(values), len(values)
    ordered, places = ordered - ordered[n // 2], places - ordered[n // 2]
    sums = np.concatenate([[0.0], ordered.cumsum()])
    below = ordered.searchsorted(places)
    return ((2 * below - n) * places + sums[-1] - 2 * sums[below]) / n


def least_absolute_line(u: np.ndarray, v: np.ndarray) -> tuple[float, float]:
    """The slope and intercept, for standardised columns.

    Given a slope, the best intercept is a median, and the loss that remains is convex
    and piecewise linear in the slope. Two tangents close in on its lowest kink.
    """
    half = len(u) // 2

    def tangent(slope: float) -> tuple[float, float]:
        """The loss at this slope is level + rise·slope."""
        order = (v - slope * u).argpartition(half)
        low, high = order[:half], order[-half:]
        return v[high].sum() - v[low].sum(), u[low].sum() - u[high].sum()

    reach = 1.0
    while (left := tangent(-reach))[1] > 0 or (right := tangent(reach))[1] < 0:
        reach *= 4
    slope = 0.0
    for _ in range(200):  # about 2 log₂ n are needed
        if left[1] == right[1]:
            break
        slope = float((left[0] - right[0]) / (right[1] - left[1]))
        level, rise = tangent(slope)
        if level - left[0] + (rise - left[1]) * slope <= 1e-15 * len(u):
            break
        left, right = ((level, rise), right) if rise < 0 else (left, (level, rise))
    return slope, float(np.median(v - slope * u))
