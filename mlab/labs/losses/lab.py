from mlab.core.lab import Lab
from mlab.labs.losses import algorithm, bayes, calibration, checks, figure, lines, story

LAB = Lab(
    needs=algorithm.needs,
    start=algorithm.start,
    ending=algorithm.ending,
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.predict,
    field=algorithm.field,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    details=figure.details,
    home=figure.home,
    table=figure.table,
    code=(calibration.risk, bayes.World.joint, lines.count_errors, algorithm.start),
)
