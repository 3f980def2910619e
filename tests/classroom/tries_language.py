"""A solution and a near miss for each challenge. See test_course.py."""

from math import cos, sin


def finished(**changes):
    return lambda run: run.set(**changes).finish()


def one_radian_back(length):
    return finished(queries=[[length * cos(1), -length * sin(1)]])


FLATTERY_LAST = "ABCDEF, ABCDE, ABCD"

TRIES = {
    "attention/look-one-back": (one_radian_back(2.8), one_radian_back(1.5)),
    "lm/sway-bert": (
        finished(changed="The Light i[MASK]mediately"),
        finished(changed="The Light i[MASK] the Glass"),
    ),
    "lm/learn-and-remember": (
        lambda run: run.set(auxiliary=0.3).step(200),
        lambda run: run.set(auxiliary=10).step(100),
    ),
    "rlhf/mend-the-reward": (
        finished(ranking=FLATTERY_LAST, features=["length", "exclamations"]),
        finished(ranking=FLATTERY_LAST, features=["length", "digits"]),
    ),
    "rlhf/teach-nothing": (
        finished(pairs="A>B, B>C, C>A, A>D, D>A"),
        finished(pairs="A>B, B>C, C>D, D>A, A>C"),
    ),
    "speculative/twice-as-fast": (
        lambda run: run.set(q=[0.27, 0.27, 0.46], draft_length=4),
        lambda run: run.set(q=[0.27, 0.27, 0.46]),
    ),
    "speculative/wrong-yet-exact": (
        finished(q=[0.25, 0.15, 0.1, 0.5]),
        finished(q=[0.5, 0, 0, 0.5]),
    ),
    "attacks/below-a-tenth": (
        finished(method="pgd", epsilon=0.09, target=8),
        finished(method="pgd", epsilon=0.09),
    ),
    "robustness/beat-the-trained-lines": (
        finished(line=[1, 0, 0]),
        finished(line=[1, 0.3, 0]),
    ),
}
