from mlab.core.lab import Lab
from mlab.labs.backprop import (
    algorithm,
    answers,
    approximation,
    checks,
    details,
    figure,
    state,
    story,
)
from mlab.ml.dense import Dense

LAB = Lab(
    needs=state.needs,
    start=state.start,
    resume=state.resume,
    move=state.move,
    step=state.step,
    ending=state.ending,
    budget=state.budget,
    measure=state.measure,
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    field=answers.field,
    model=answers.model,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    waiting=figure.waiting,
    details=details.details,
    home=figure.home,
    table=answers.table,
    numbers=answers.numbers,
    code=(algorithm.sweep, approximation.construct, Dense.backward),
)
