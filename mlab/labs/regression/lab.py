from mlab.core.lab import Lab, needs_a_point
from mlab.labs.regression import algorithm, checks, details, figure, ridge, story

LAB = Lab(
    needs=needs_a_point,
    start=algorithm.start,
    ending=algorithm.ending,
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.predict,
    field=algorithm.field,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    table=details.table,
    code=(algorithm.solve, ridge.augmented),
)
