from mlab.core.lab import Lab
from mlab.labs.gd import algorithm, details, figure, theorems
from mlab.labs.gd.methods import Walker
from mlab.ml import optimizers

LAB = Lab(
    start=algorithm.start,
    step=algorithm.step,
    ending=algorithm.ending,
    budget=lambda state: algorithm.BUDGET,
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.predict,
    field=algorithm.field,
    checks=theorems.checks,
    narrate=figure.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    table=algorithm.table,
    numbers=algorithm.numbers,
    code=(algorithm.step, optimizers.sgd, Walker.move),
)
