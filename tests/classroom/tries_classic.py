"""A solution and a near miss for each challenge. See test_course.py."""

from mlab.core.edits import Move


def setting(**changes):
    return lambda run: run.set(**changes).finish()


def moving(places):
    """Points by their row, as if dragged. On one input, a place is one number."""

    def attempt(run):
        for row, place in places.items():
            plane = place if isinstance(place, tuple) else (place, 0)
            run.edit(Move(int(run.data.ids[row]), plane))
        return run.finish()

    return attempt


BESIDE_A_RIVAL = {4: (-1.7, 0.9), 5: (-2.1, -0.6), 6: (-0.7, -1)}
PAIRED = {0: (-0.2, 0.8), 4: (0.2, 0.8), 1: (-0.2, -0.8)}

TRIES = {
    "learning/outguess": (
        setting(first=(0.4, -1.2), second=(-0.4, 1.2)),
        setting(first=(1.8, -1.1), second=(-1.8, 0.85)),  # the learner's line, traced
    ),
    "regression/flip-the-slope": (
        moving({0: (1.6, 1.7), 1: (1.8, 1.5), 2: (2, 1.3), 3: (2.2, 1.1)}),
        moving({0: (-2.4, -1.8), 3: (2.4, 1.8)}),
    ),
    "polynomial/both-at-once": (setting(degree=5, ridge=0.1), setting(degree=5)),
    "knn/perfect-and-useless": (
        moving(BESIDE_A_RIVAL | {7: (-0.9, 0.3)}),
        moving(BESIDE_A_RIVAL),
    ),
    "clustering/trap": (
        setting(centres=[[-2, 0], [-2, 0.9]]),
        setting(centres=[[-2, 0], [20, 0]]),
    ),
    "perceptron/twenty-mistakes": (
        moving({0: (0.8, -1), 1: (0.8, 1)}),
        moving({0: (0, -1), 1: (0, 1)}),
    ),
    "logistic/almost-separable": (moving({5: 5.1, 6: 4.9}), moving({5: 6.5, 6: 3.5})),
    "losses/design-a-loss": (setting(left=-0.5, right=-0.5), setting(left=-0.8)),
    "losses/fool-the-hinge": (moving({9: -15}), moving({9: -2})),
    "svm/nobody-on-the-margin": (
        moving(PAIRED | {5: (0.2, -0.8)}),
        moving(PAIRED | {1: (0.1, -0.8), 4: (0.4, 0.8), 5: (-0.1, -0.8)}),
    ),
    "svm/few-support-vectors": (setting(C=300, sigma=1.3), setting(C=300, sigma=0.6)),
    "kernels/impostor": (
        moving({0: (-0.6, 0), 1: (0, 0), 2: (0.6, 0)}),
        moving({0: (-0.2, 0), 1: (0, 0), 2: (0.2, 0)}),
    ),
}
