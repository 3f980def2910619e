from mlab.core.lab import Lab
from mlab.labs.svm import algorithm, checks, details, figure
from mlab.ml.svm.drawing import home
from mlab.ml.svm.dual import Dual
from mlab.ml.svm.subgradient import Descent

LAB = Lab(
    needs=algorithm.needs,
    start=algorithm.start,
    resume=algorithm.resume,
    step=algorithm.step,
    ending=algorithm.ending,
    budget=algorithm.budget,
    measure=algorithm.measure,
    result_names=algorithm.RESULTS,
    results=algorithm.results,
    predict=algorithm.predict,
    field=algorithm.field,
    checks=checks.checks,
    narrate=figure.narrate,
    picture=figure.picture,
    details=details.details,
    home=home,
    code=(Dual.step, Descent.step, algorithm.step),
)
