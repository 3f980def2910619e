from mlab.core.lab import Lab
from mlab.core.pairs import needs_a_pair
from mlab.labs.kernels import algorithm, checks, details, figure
from mlab.labs.kernels.gram import Gram
from mlab.ml import kernels

LAB = Lab(
    needs=needs_a_pair,
    start=algorithm.start,
    resume=algorithm.resume,
    waiting=figure.waiting,
    step=algorithm.step,
    ending=algorithm.ending,
    budget=lambda state: len(state.y),
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.predict,
    field=algorithm.field,
    checks=checks.checks,
    narrate=figure.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    code=(algorithm.step, Gram.__init__, kernels.linear),
)
