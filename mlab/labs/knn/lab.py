from mlab.core.lab import Lab, needs_a_point
from mlab.labs.knn import algorithm, checks, details, figure
from mlab.ml import neighbours, regions

LAB = Lab(
    needs=needs_a_point,
    start=algorithm.start,
    ending=algorithm.ending,
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.predict,
    field=algorithm.field,
    checks=checks.checks,
    narrate=figure.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    code=(algorithm.State.predict, neighbours.vote, regions.vote_field),
)
