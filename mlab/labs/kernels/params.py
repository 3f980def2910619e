from dataclasses import dataclass, replace
from functools import partial

from mlab.core.pairs import PAIR
from mlab.core.params import STANDARDIZE, Choice, Number, Position, Typed, param
from mlab.core.words import num
from mlab.ml.formula import KERNEL_VARIABLES, parse
from mlab.ml.kernel_params import DEGREE, SIGMA


@dataclass(frozen=True)
class Named:
    title: str
    formula: str
    features: tuple[str, ...] = ()  # a map φ of x1 and x2, where one fits in 3-D
    axes: tuple[str, str, str] = ("", "", "")
    valid: bool = True  # proven to be a kernel


NAMED = {
    "linear": Named("Linear", "dot"),
    "polynomial": Named("Polynomial", "(1 + dot)^{degree}"),
    "gaussian": Named("Gaussian", "exp(-dist^2/sigma^2)"),
    "bowl": Named(
        "Bowl: adds ‖x‖²",
        "dot + (x1^2 + x2^2)*(z1^2 + z2^2)",
        ("x1", "x2", "x1^2 + x2^2"),
        ("x₁", "x₂", "‖x‖²"),
    ),
    "saddle": Named(
        "Saddle: adds x₁x₂",
        "dot + x1*x2*z1*z2",
        ("x1", "x2", "x1*x2"),
        ("x₁", "x₂", "x₁x₂"),
    ),
    "square": Named(
        "Square: (x·z)²",
        "dot^2",
        ("x1^2", "x2^2", "sqrt(2)*x1*x2"),
        ("x₁²", "x₂²", "√2 x₁x₂"),
    ),
    "partial-square": Named(
        "Square, less x₂²z₂²",
        "x1^2*z1^2 + 2*x1*x2*z1*z2",
        ("x1*x2", "x1*x2", "x1^2"),
        ("x₁x₂", "x₁x₂", "x₁²"),
    ),
    "tanh": Named("tanh: not a kernel", "tanh(dot)", valid=False),
    "box": Named("Within σ: not a kernel", "dist <= sigma", valid=False),
}
TYPED = Named("Your formula", "", valid=False)


@dataclass(frozen=True)
class Params:
    pair: tuple[object, object] | None = param(None, PAIR)
    kernel: str = param(
        "gaussian",
        Typed(
            "Kernel",
            "Choose one, or type a formula in x1, x2, z1, z2, dot (x·z), "
            "dist (‖x − z‖) and sigma.",
            check=partial(parse, variables=KERNEL_VARIABLES),
            formula_of=lambda p: p.formula,
            names={name: named.title for name, named in NAMED.items()},
        ),
    )
    sigma: float = param(
        1.0,
        replace(
            SIGMA, when=lambda p, data: "sigma" in p.formula.lower() or "σ" in p.formula
        ),
    )
    degree: int = param(2, DEGREE)
    C: float = param(
        10.0,
        Number(
            "Penalty C",
            "The price of slack in the SVM that finds the plane.",
            min=1e-6,
            max=1e6,
            span=(0.01, 1_000),
            log=True,
            hint=lambda p, data: f"C₀ = {num(p.C * len(data))}",
        ),
    )
    show: str = param(
        "decision",
        Choice(
            "Colour by",
            "The decision function, or the similarity to a point that you drag.",
            {"decision": "Score", "similarity": "Similarity"},
            effect="view",
        ),
    )
    outside: float = param(
        0.0,
        Number(
            "Add u to w",
            "The signed length of u: the part of the probe's features "
            "that lies outside the span of the data's.",
            min=-1e3,
            max=1e3,
            span=(-4, 4),
            effect="view",
            advanced=True,
            hint=lambda p, data: "outside the span",
        ),
    )
    standardize: bool = param(False, STANDARDIZE)
    probe: tuple[float, float] | None = param(
        None, Position("Probe", "The point to compare with.", effect="view")
    )

    @property
    def named(self) -> Named:
        return NAMED.get(self.kernel, TYPED)

    @property
    def formula(self) -> str:
        return self.named.formula.format(degree=self.degree) or self.kernel
