from mlab.core.lab import Lab
from mlab.labs.speculative import (
    algorithm,
    answers,
    checks,
    details,
    figure,
    race,
    state,
    story,
    writing,
)
from mlab.ml.transformer.sampling import read

LAB = Lab(
    needs=state.needs,
    start=state.start,
    resume=state.resume,
    move=state.move,
    step=state.step,
    ending=lambda s, data, p: None,
    budget=lambda s: s.budget,
    unit="round",
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    reads_text=True,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    waiting=figure.waiting,
    details=details.details,
    home=figure.home,
    table=answers.table,
    numbers=answers.numbers,
    code=(algorithm.speculate, writing.Pair.target, read, race.race, state.step),
)
