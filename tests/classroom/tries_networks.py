"""A solution and a near miss for each challenge. See test_course.py."""


def finishing(**changes):
    return lambda run: run.set(**changes).finish()


def stepping(steps, **changes):
    return lambda run: run.set(**changes).step(steps)


def xor(bias):
    """The log-odds are bias − |x₁ + x₂|."""
    first = {"x1>h1.1": 1, "x2>h1.1": 1, "x1>h1.2": -1, "x2>h1.2": -1}
    second = {"h1.1>out": -1, "h1.2>out": -1}
    return stepping(0, weights=first | second | {"h1.1": 0, "h1.2": 0, "out": bias})


def taking_turns(then):
    return lambda run: run.set(train="d").step(20).set(train=then).step(50)


TRIES = {
    "gd/best-step": (finishing(step_size=2 / (4 + 14)), finishing(step_size=1 / 14)),
    "gd/narrow-valley": (
        finishing(step_size=0.05, momentum=0.62),
        finishing(step_size=0.05, momentum=0.75),
    ),
    "sgd/half-an-epoch": (
        finishing(batch_size=5, schedule="1/k", step_size=0.7),
        finishing(batch_size=5, step_size=0.02),
    ),
    "backprop/awake-but-stuck": (
        stepping(0, weights={"b1_2": 2, "U_1": 0, "U_2": 0}, example={"y": 5}),
        stepping(0, weights={"U_1": 0}),
    ),
    "backprop/one-step": (stepping(1, step_size=0.0315), stepping(1, step_size=0.04)),
    "mlp/xor-by-hand": (xor(bias=1), xor(bias=0)),
    "mlp/no-hidden-layer": (
        stepping(50, features=["x1^2", "x2^2"]),
        stepping(50, features=["x1", "x1^2", "x2^2"]),
    ),
    "convolution/lost-layer": (
        finishing(size=5, stride=3, filters=5),
        finishing(size=3, stride=3, filters=14),
    ),
    "cnn/small-network": (finishing(filters=[2, 2]), finishing(filters=[1, 1])),
    "contrastive/reach-the-floor": (
        stepping(0, vectors=[[1, 0], [1, 0.1], [-1, 0.1], [-1, 0], [-1, -0.1]]),
        stepping(0, vectors=[[1, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]),
    ),
    "gan/below-the-optimum": (taking_turns("g"), taking_turns("both")),
    "gan/cure-the-collapse": (
        stepping(1000, d_learning_rate=0.002, g_learning_rate=0.0005),
        stepping(500, g_learning_rate=0.03),
    ),
}
