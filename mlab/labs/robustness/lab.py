from mlab.core.lab import Lab
from mlab.labs.robustness import (
    algorithm,
    answers,
    checks,
    details,
    exam,
    figure,
    story,
)
from mlab.labs.robustness.defences import Guarded
from mlab.labs.robustness.objectives import Signed
from mlab.ml.attacks.bounded import Ascent

LAB = Lab(
    needs=algorithm.needs,
    start=algorithm.start,
    resume=algorithm.resume,
    move=algorithm.move,
    step=algorithm.step,
    ending=algorithm.ending,
    budget=algorithm.budget,
    measure=algorithm.measure,
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    field=answers.field,
    model=answers.model,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    table=answers.table,
    code=(algorithm.step, Signed.fit, Ascent.step, Guarded.masked, exam.worst_of),
)
