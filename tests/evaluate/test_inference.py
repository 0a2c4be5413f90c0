"""The paired test and the AUC, against enumeration and simulation."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from abml.evaluate import curves, sign_flip
from abml.evaluate.intervals import delong
from abml.study.evaluation import evaluate
from benchmarks.intervals import coverage, share_significant
from tests.evaluate.made_up import patients, study_of
from tests.evaluate.test_metrics import guesses, scored


@pytest.mark.parametrize("seed", range(5))
def test_p_is_the_share_of_sign_flips_with_as_large_a_lead(seed):
    leads = np.random.default_rng(seed).integers(-3, 7, 10) * (1 + seed % 2)
    totals = np.array(list(itertools.product((-1, 1), repeat=10))) @ leads
    assert sign_flip.sign_flip_p(leads) == pytest.approx((abs(totals) >= abs(leads.sum())).mean())


def test_the_shortcut_for_many_cases_agrees_with_the_exact_p(monkeypatch):
    leads = np.random.default_rng(0).integers(-5, 6, 2000)
    exact = sign_flip.sign_flip_p(leads)
    monkeypatch.setattr(sign_flip, "_MOST_EXACT_STEPS", 0)
    assert sign_flip.sign_flip_p(leads) == pytest.approx(exact, abs=0.001)


@pytest.mark.parametrize(("repeats", "visits"), [(2, 1), (5, 4)])
def test_equal_learners_seldom_differ_and_unequal_ones_do(repeats, visits):
    assert 0.01 < share_significant(100, repeats, 0.8, visits, runs=250) < 0.08
    assert share_significant(100, repeats, 0.6, visits, runs=30) > 0.8


def test_the_variance_of_an_auc_is_delongs():
    scores, positive = np.random.default_rng(0).integers(0, 6, 30), np.arange(30) < 4
    wins = (np.sign(scores[positive, None] - scores[~positive]) + 1) / 2
    found = delong(scores[None], np.zeros((1, 30), dtype=int), positive, np.arange(30))
    assert found.variance == pytest.approx(wins.mean(1).var(ddof=1) / 4 + wins.mean(0).var(ddof=1) / 26)


def test_an_auc_from_three_positives_is_covered():
    assert min(coverage(3, 0.8, runs=200)) > 0.92


def test_cases_are_ranked_within_their_fold():
    labels, probabilities = guesses(0, classes=2)
    folds = np.arange(80) // 30
    scores = replace(scored(labels, probabilities), dealt=folds[None])
    own = [roc_auc_score(labels[folds == f], probabilities[folds == f, 1]) for f in range(3)]
    expected = np.average(own, weights=[np.bincount(labels[folds == f]).prod() for f in range(3)])
    assert scores.auc.value == pytest.approx(expected)
    false, true = curves.roc(scores, 1)
    assert np.diff(false) @ (true[1:] + true[:-1]) / 2 == pytest.approx(expected, abs=0.002)


def test_a_learner_that_reads_nothing_is_at_chance_in_folds(tmp_path):
    frame = patients(23, classes=("A", "B"))[["diagnosis"]].assign(same=1)
    study = study_of(tmp_path, frame)
    assert evaluate(study, baselines=False).headline.scores.auc.value == pytest.approx(0.5)
    singly = evaluate(study, folds=23, repeats=1, baselines=False)
    assert singly.headline.scores.auc is None and "no AUC" in singly.notes[0]


def test_copies_within_a_group_do_not_narrow_the_calibration():
    labels, probabilities = guesses(3, classes=2)
    copied = scored(np.repeat(labels, 5), np.repeat(probabilities, 5, axis=0), np.repeat(np.arange(80), 5))
    once, often = ([s for _, s in curves.calibration(x, 1)] for x in (scored(labels, probabilities), copied))
    assert np.array(often) == pytest.approx(np.array(once))
