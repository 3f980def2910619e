from mlab.core.lab import Lab
from mlab.labs.attention import algorithm, answers, checks, figure, modes, story
from mlab.ml.transformer.attention import attend
from mlab.ml.transformer.block import attention_sublayer

LAB = Lab(
    needs=modes.needs,
    start=modes.start,
    step=modes.step,
    ending=modes.ending,
    move=modes.move,
    result_names=answers.RESULTS,
    results=answers.results,
    predict=answers.predict,
    reads_text=True,
    checks=checks.checks,
    narrate=story.narrate,
    picture=figure.picture,
    waiting=figure.waiting,
    details=figure.details,
    home=figure.home,
    table=answers.table,
    code=(attend, attention_sublayer, algorithm.look_up),
)
