from mlab.core.lab import Lab
from mlab.labs.convolution import (
    algorithm,
    answers,
    checks,
    details,
    figure,
    layout,
    source,
    stack,
    story,
)
from mlab.labs.convolution.sizes import Axis

LAB = Lab(
    needs=stack.needs,
    start=algorithm.start,
    resume=algorithm.resume,
    step=algorithm.step,
    ending=algorithm.ending,
    budget=algorithm.budget,
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    model=answers.model,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    waiting=source.waiting,
    details=details.details,
    home=layout.home,
    table=answers.table,
    numbers=answers.numbers,
    code=(algorithm.step, Axis.span),
)
