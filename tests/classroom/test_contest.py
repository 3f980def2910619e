import csv

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mlab
from mlab.classroom.contest import entrant, settings_of
from mlab.classroom.trial import Folds, Trial

QUICK = ["perceptron", "logistic", "knn", "svm"]


def unscaled(name="moons", **options):
    data = mlab.dataset(name, count=150, **options)
    return data.x * (12, 30_000) + (40, 50_000), data.y


@pytest.mark.parametrize(
    "data", [unscaled(noise=0.35), unscaled("blobs", classes=3, noise=1.5)]
)
def test_scores_equal_scikit_learns_on_the_same_folds(data):
    found = mlab.compare(data, labs=QUICK[1:])
    peers = {
        "knn": KNeighborsClassifier(5),
        "svm": SVC(C=10, gamma=1, tol=1e-8),
        "logistic": LogisticRegression(C=1 / (2 * 120 * 0.001), tol=1e-10),
    }
    for lab, peer in peers.items():
        peer = make_pipeline(StandardScaler(), peer)
        theirs = cross_val_score(peer, *data, cv=list(found.folds))
        assert found[lab].scores == pytest.approx(theirs), lab
        assert found[lab].spread == pytest.approx(theirs.std(ddof=1))
        assert found[lab].training == pytest.approx(peer.fit(*data).score(*data))
        assert len(found[lab].missed) == round(150 * (1 - theirs.mean()))
        assert 0.6 < found[lab].mean < 1


def test_folds_are_stratified_seeded_and_hold_each_point_out_once():
    y = np.repeat([0, 1, 2], [50, 23, 7])
    data = mlab.points(np.random.default_rng(0).normal(size=(80, 2)), y)
    folds = Folds.deal(data, 5, seed=3)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(80))
    shares = np.array([np.bincount(y[test]) for _, test in folds])
    assert np.ptp(shares, axis=0).max() == 1 and np.ptp(shares.sum(axis=1)) == 0
    assert np.array_equal(folds.of_row, Folds.deal(data, 5, seed=3).of_row)
    assert not np.array_equal(folds.of_row, Folds.deal(data, 5, seed=4).of_row)


def test_a_fold_sees_only_its_training_rows_and_the_network_uses_them_all(monkeypatch):
    runs, run = [], Trial.run
    monkeypatch.setattr(Trial, "run", lambda *a: runs.append(run(*a)) or runs[-1])
    own = mlab.Run("mlp", unscaled(), test_fraction=0.5)
    found = mlab.compare(own, labs=["mlp"], epochs=3, folds=3)
    for fold, (train, _) in zip(runs[1:], found.folds, strict=True):
        assert np.array_equal(fold.data.x, own.data.x[train])
        assert not fold.results["is_test"].any() and fold.iteration == 3


def test_the_defaults_tell_straight_borders_from_bent_ones_in_any_units():
    found = mlab.compare(unscaled("circles"), epochs=40, folds=3)
    assert min(found[lab].mean for lab in ("knn", "svm", "mlp")) > 0.9
    assert max(found[lab].mean for lab in ("perceptron", "logistic")) < 0.7
    assert "too close to call" in found.verdict and "Logistic" not in found.verdict
    assert "Penalty C = 10" in repr(found)


def test_a_model_that_cannot_go_on_has_its_sentence_and_stops_nothing():
    wild = {"optimizer": "sgd", "learning_rate": 100, "l2": 100}
    found = mlab.compare("iris", mlp=wild, svm={"kernel": "linear", "C": "inf"})
    assert "two classes, and these points have 3" in found["perceptron"].message
    assert found["mlp"].status == "diverged" and "blow up" in found["mlp"].message
    assert found["svm"].status == "infeasible"
    assert set(found.means) == {"knn", "logistic"}


def test_logistic_regression_without_an_optimum_still_classifies():
    found = mlab.compare(unscaled("blobs", noise=0.2), labs=QUICK, logistic={"l2": 0})
    assert found["logistic"].status == "diverged" and found["logistic"].mean == 1


def test_small_classes_are_said():
    x = np.random.default_rng(0).normal(size=(14, 2))
    found = mlab.compare((x, ["many"] * 10 + ["few"] * 3 + ["one"]), labs=QUICK)
    assert "few has 3 points, so only 3 folds test it" in found.folds.remark
    assert "one has 1 point, so that is never held out" in found.folds.remark
    assert all(13 in train for train, _ in found.folds) and len(found.means) == 3
    tiny = mlab.compare((x[:4], [0, 0, 1, 1]), epochs=2)
    assert tiny.folds.count == 4 and "only 4 folds" in repr(tiny)
    assert len(tiny.means) == 5


def test_the_users_settings_count_unless_they_give_no_model():
    run = mlab.Run("svm", "moons", kernel="polynomial", degree=3, seed=4)
    found = mlab.compare(run, labs=["svm"])
    assert "Degree = 3; not standardised" in settings_of(found["svm"].trial)
    assert found["svm"].trial.problem.seed == 4
    run.set(kernel="linear", C="inf")
    assert mlab.compare(run, labs=["svm"])["svm"].params["kernel"] == "gaussian"


def test_settings_from_other_points_are_standardised_for_a_raw_table():
    table = mlab.Run("knn", unscaled(), k=9).problem
    other = mlab.Run("knn", "moons", k=3).problem
    params = entrant("knn", table, 5, other).problem.params
    assert (params.k, params.standardize) == (3, True)
    assert not entrant("knn", table, 5, table).problem.params.standardize


def test_progress_rises_to_one_and_cancels_by_raising():
    shares = []
    mlab.compare("moons", labs=QUICK[1:], progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 15

    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mlab.compare("moons", progress=cancel)


def test_csv(tmp_path):
    found = mlab.compare("iris", labs=QUICK, folds=3)
    found.export(tmp_path / "models.csv")
    text = (tmp_path / "models.csv").read_text("utf-8-sig")
    rows = {row["model"]: row for row in csv.DictReader(text.splitlines())}
    assert float(rows["svm"]["fold 3"]) == found["svm"].scores[2]
    assert rows["perceptron"]["cv_accuracy"] == ""
    with pytest.raises(mlab.InputError, match="must end in"):
        found.export(tmp_path / "models.png")


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("wave", {}, "two classes"),
        ("mnist", {}, "two classes"),
        (None, {}, "Give the data"),
        (([[0, 0], [1, 1]], [0, 1]), {}, "two points of one class"),
        ("moons", {"folds": 1}, "folds must be"),
        ("moons", {"seed": -1}, "seed must be"),
        ("moons", {"labs": ["svn"]}, "Did you mean 'svm'"),
        ("moons", {"labs": "svm"}, "must be a list"),
        ("moons", {"svm": 3}, "must be a dict"),
        ("moons", {"knn": {"k": 0}}, "k must be"),
        ("iris", {"perceptron": {"pair": ["setosa", "virginica"]}}, "all the classes"),
    ],
)
def test_bad_input(data, options, cause):
    with pytest.raises(mlab.InputError, match=cause):
        mlab.compare(data, **options)
