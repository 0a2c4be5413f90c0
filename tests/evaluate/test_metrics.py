import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import calibration, metrics

from abml.evaluate import curves
from abml.evaluate.metrics import Scores, Truth


def scored(labels, probabilities, groups=None, costs=None):
    probabilities = np.array(probabilities, ndmin=3)
    names = tuple("abcde"[: probabilities.shape[2]])
    truth = Truth(names, np.array(labels), np.arange(len(labels)) if groups is None else groups, costs)
    return Scores(truth, probabilities, probabilities.argmax(axis=2))


def guesses(seed, classes=3, count=80, labels=None):
    """With many ties, as rules give."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, classes, count) if labels is None else labels
    votes = random.integers(1, 5, (count, classes)) + np.eye(classes)[labels]
    return labels, votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_figures_agree_with_scikit_learn(classes):
    labels, probabilities = guesses(classes, classes)
    scores, answers, one_hot = (
        scored(labels, probabilities),
        probabilities.argmax(axis=1),
        np.eye(classes)[labels],
    )
    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(labels, answers))
    assert scores.balanced_accuracy.value == pytest.approx(metrics.balanced_accuracy_score(labels, answers))
    assert scores.auc.value == pytest.approx(metrics.roc_auc_score(one_hot, probabilities))
    briers = [metrics.brier_score_loss(one_hot[:, c], probabilities[:, c]) for c in range(classes)]
    assert scores.brier.value == pytest.approx(sum(briers))
    assert (scores.confusion == metrics.confusion_matrix(labels, answers)).all()
    for label, row in enumerate(scores.by_class):
        own, given = labels == label, answers == label
        assert row.sensitivity.value == pytest.approx(metrics.recall_score(own, given))
        assert row.specificity.value == pytest.approx(metrics.recall_score(~own, ~given))
        assert row.predictive_value.value == pytest.approx(metrics.precision_score(own, given))
        assert row.auc.value == pytest.approx(metrics.roc_auc_score(own, probabilities[:, label]))


@pytest.mark.parametrize("right", [0, 7, 10])
def test_a_share_has_wilsons_interval(right):
    scores = scored([0] * right + [1] * (10 - right), [[0.9, 0.1]] * 10)
    assert scores.accuracy[1:] == pytest.approx(tuple(binomtest(right, 10).proportion_ci(method="wilson")))


def test_the_paired_test_is_mcnemars():
    labels, first = guesses(1)
    second = guesses(2, labels=labels)[1]
    ours, theirs = first.argmax(axis=1) == labels, second.argmax(axis=1) == labels
    lead = scored(labels, first).minus(scored(labels, second))
    assert lead.p == pytest.approx(binomtest((ours & ~theirs).sum(), (ours != theirs).sum()).pvalue)
    assert lead.accuracy.value == pytest.approx(ours.mean() - theirs.mean())
    same = scored(labels, first).minus(scored(labels, first))
    assert same.p == 1 and same.accuracy.low < 0 < same.accuracy.high


def test_intervals_cover_the_true_figure():
    names = ("accuracy", "balanced_accuracy", "auc", "brier")
    population, samples = scored(*guesses(0, count=50_000)), [scored(*guesses(seed)) for seed in range(200)]
    for name in names:
        true = getattr(population, name).value
        covered = np.mean([low <= true <= high for _, low, high in (getattr(s, name) for s in samples)])
        assert 0.9 <= covered <= 0.99, name


def test_copies_within_a_group_add_no_certainty():
    labels, probabilities = guesses(3)
    once = scored(labels, probabilities)
    copied = scored(np.repeat(labels, 5), np.repeat(probabilities, 5, axis=0), np.repeat(np.arange(80), 5))
    for name in ("accuracy", "balanced_accuracy", "auc", "brier"):
        assert getattr(copied, name) == pytest.approx(getattr(once, name), abs=0.005)


def test_repeats_are_scored_apart_and_not_as_an_ensemble():
    labels, first = guesses(1)
    second = guesses(2, labels=labels)[1]
    for name in ("accuracy", "balanced_accuracy", "auc", "brier"):
        apart = [getattr(scored(labels, repeat), name).value for repeat in (first, second)]
        assert getattr(scored(labels, [first, second]), name).value == pytest.approx(np.mean(apart))


def test_a_perfect_auc_on_few_cases_is_no_certainty():
    assert scored([0, 0, 1, 1], [[1, 0], [1, 0], [0, 1], [0, 1]]).auc.low < 0.5


def test_what_no_case_can_measure_is_none():
    scores = scored([0, 0], [[0.9, 0.1], [0.6, 0.4]])
    assert (
        scores.auc is None
        and scores.by_class[1].sensitivity is None
        and scores.by_class[0].specificity is None
    )


def test_cost_and_share_answered():
    scores = scored(
        [0, 0, 1, 1], [[0.8, 0.2], [0.4, 0.6], [0.7, 0.3], [0.1, 0.9]], costs=np.array([[0, 1], [5, 0]])
    )
    assert scores.cost.value == 6 / 4
    kept = curves.answered(scores, 0.8)
    assert (kept.cases, kept.share, kept.accuracy.value) == (2, 0.5, 1)
    assert curves.answered(scores, 0.99).accuracy is None


def test_curves():
    random = np.random.default_rng(0)
    predicted = random.random(200)
    positive = random.random(200) < predicted
    points = curves.calibration(scored(positive.astype(int), np.column_stack([1 - predicted, predicted])), 1)
    observed, mean = calibration.calibration_curve(positive, predicted)
    assert np.array([(p, share.value) for p, share in points]) == pytest.approx(
        np.column_stack([mean, observed])
    )
    acted = predicted >= 0.2
    expected = ((acted & positive).sum() - (acted & ~positive).sum() / 4) / 200
    assert curves.net_benefit(positive, predicted, np.array([0.2])) == pytest.approx([expected])
