"""A linear classifier on frozen features: the only part that learns from labels."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from mlab.ml.threads import one_blas_thread

RIDGE = 5e-4  # the mean cross-entropy + RIDGE · ‖W‖², with a free bias


@dataclass(frozen=True, eq=False)
class Probe:
    W: np.ndarray  # (features, classes)
    b: np.ndarray
    classes: np.ndarray  # those that it was shown

    def logits(self, features: np.ndarray) -> np.ndarray:
        return features @ self.W + self.b

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.classes[self.logits(features).argmax(axis=1)]


def fit(features: np.ndarray, y: np.ndarray) -> Probe:
    """Softmax regression."""
    classes = np.unique(y)
    wanted = y[:, None] == classes
    middle = features.mean(axis=0, dtype=float)
    x = np.column_stack([features - middle, np.ones(len(y))])
    ridge = np.append(np.full(len(middle), RIDGE), 0)[:, None]

    def risk(flat: np.ndarray) -> tuple[float, np.ndarray]:
        W = flat.reshape(-1, len(classes))
        z = x @ W
        z -= np.logaddexp.reduce(z, axis=1, keepdims=True)
        slope = x.T @ (np.exp(z) - wanted) / len(y) + 2 * ridge * W
        return (ridge * W * W).sum() - z[wanted].mean(), slope.ravel()

    zeros = np.zeros(x.shape[1] * len(classes))
    with one_blas_thread():  # or its idle threads would spin against torch's
        best = minimize(
            risk, zeros, jac=True, method="L-BFGS-B", options={"gtol": 1e-4}
        )
    W = best.x.reshape(-1, len(classes))
    return Probe(W[:-1], W[-1] - middle @ W[:-1], classes)
