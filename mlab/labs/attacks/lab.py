from mlab.core.lab import Lab
from mlab.labs.attacks import algorithm, checks, details, figure, photo, story, table
from mlab.ml.attacks.base import Attack
from mlab.ml.attacks.bounded import Ascent
from mlab.ml.attacks.minimal import Penalised

LAB = Lab(
    needs=algorithm.needs,
    start=algorithm.start,
    move=algorithm.move,
    step=algorithm.step,
    ending=story.ending,
    budget=algorithm.budget,
    measure=algorithm.measure,
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.predict,
    input_shape=photo.input_shape,
    field=algorithm.field,
    model=algorithm.model,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    waiting=figure.waiting,
    details=details.details,
    home=figure.home,
    table=table.table,
    numbers=table.numbers,
    code=(Ascent.step, Penalised.step, Attack.arrive, algorithm.step),
)
