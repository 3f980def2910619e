from mlab.core.lab import Lab
from mlab.core.pairs import needs_classes
from mlab.labs.logistic import algorithm, answers, checks, details, figure, story
from mlab.labs.logistic.existence import find_escape
from mlab.labs.logistic.risk import Risk

LAB = Lab(
    needs=lambda data, p: needs_classes(data),
    start=algorithm.start,
    resume=algorithm.resume,
    step=algorithm.step,
    ending=story.ending,
    measure=algorithm.measure,
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    field=answers.field,
    table=answers.table,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    code=(algorithm.step, Risk.at, find_escape),
)
