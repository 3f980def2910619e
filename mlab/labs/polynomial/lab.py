from mlab.core.lab import Lab
from mlab.labs.polynomial import (
    algorithm,
    basis,
    checks,
    details,
    figure,
    resampling,
    state,
    story,
    validation,
)

LAB = Lab(
    needs=state.needs,
    start=state.start,
    ending=state.ending,
    result_names=state.RESULTS,
    results=state.results,
    predict=state.predict,
    field=state.field,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    details=details.details,
    home=figure.home,
    table=state.table,
    numbers=state.numbers,
    code=(algorithm.fit, resampling.truth_of, validation.deal, basis.newton),
)
