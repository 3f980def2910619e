"""The parameters of kernels, declared without loading torch."""

from mlab.core.params import Number
from mlab.core.words import num

SIGMA = Number(
    "Width σ",
    "How far a point's similarity reaches. Other libraries take γ = 1/σ².",
    min=1e-30,
    max=1e30,
    span=(0.05, 10),
    log=True,
    when=lambda p, data: p.kernel == "gaussian",
    hint=lambda p, data: f"γ = {num(p.sigma**-2)}" * (p.kernel == "gaussian"),
)
DEGREE = Number(
    "Degree",
    "The highest power of the inputs that the boundary may use.",
    min=1,
    max=12,
    span=(1, 8),
    whole=True,
    when=lambda p, data: p.kernel == "polynomial",
)
