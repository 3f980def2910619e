from mlab.core.lab import Lab
from mlab.core.points import Images
from mlab.labs.contrastive import (
    algorithm,
    answers,
    augment,
    checks,
    details,
    figure,
    loss,
    measures,
    probe,
    story,
)

LAB = Lab(
    needs=algorithm.needs,
    start=algorithm.start,
    resume=algorithm.resume,
    move=algorithm.move,
    step=algorithm.step,
    ending=algorithm.ending,
    budget=algorithm.budget,
    measure=measures.measure,
    measure_every=lambda data: 50 if isinstance(data, Images) else 10,
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    field=answers.field,
    model=answers.model,
    table=answers.table,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    waiting=figure.waiting,
    details=details.details,
    home=figure.home,
    code=(algorithm.train, loss.gradient, augment.two_views, probe.fit),
)
