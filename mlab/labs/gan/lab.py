from mlab.core.lab import Lab
from mlab.labs.gan import algorithm, checks, details, figure
from mlab.labs.gan.exact import Densities
from mlab.labs.gan.losses import GAMES
from mlab.labs.gan.networks import Networks
from mlab.ml.dense import Dense

LAB = Lab(
    needs=algorithm.needs,
    start=algorithm.start,
    resume=algorithm.resume,
    move=algorithm.move,
    step=algorithm.step,
    ending=algorithm.ending,
    budget=algorithm.budget,
    measure=algorithm.measure,
    measure_every=lambda data: 1 if data.inputs == 1 else 25,
    solos={"D": {"train": "d", "d_steps": 1}, "G": {"train": "g"}},
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.belief,
    field=algorithm.field,
    model=algorithm.model,
    checks=checks.checks,
    narrate=figure.narrate,
    picture=figure.picture,
    waiting=figure.waiting,
    details=details.details,
    home=figure.home,
    table=algorithm.table,
    code=(
        algorithm.step,
        Networks.train_d,
        Densities.train_d,
        GAMES["minimax"].d_real,
        Dense.forward,
    ),
)
