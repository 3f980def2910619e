from mlab.core.lab import Lab
from mlab.labs.learning import (
    algorithm,
    answers,
    checks,
    clusters,
    details,
    erm,
    figure,
    rules,
    story,
    truth,
)

LAB = Lab(
    needs=algorithm.needs,
    start=algorithm.start,
    step=algorithm.step,
    ending=algorithm.ending,
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    field=answers.field,
    table=answers.table,
    numbers=answers.numbers,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    waiting=figure.waiting,
    details=details.details,
    home=figure.home,
    code=(algorithm.try_more_rules, erm.learn, rules.risk, truth.draw, clusters.step),
)
