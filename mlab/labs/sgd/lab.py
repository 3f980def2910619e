from mlab.core.lab import Lab
from mlab.labs.sgd import algorithm, checks, details, figure, maps, outcome
from mlab.labs.sgd.objective import Objective
from mlab.ml import optimizers

LAB = Lab(
    needs=outcome.needs,
    start=algorithm.start,
    step=algorithm.step,
    ending=outcome.ending,
    budget=lambda state: outcome.BUDGET,
    epoch=algorithm.epoch,
    result_names=outcome.RESULTS,
    results=outcome.results,
    predict=outcome.predict,
    field=maps.field,
    checks=checks.checks,
    narrate=figure.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    numbers=outcome.numbers,
    code=(algorithm.step, Objective.gradient, optimizers.momentum),
)
