import numpy as np
import pytest
from abml.learn.threshold_kernels import best_cuts, best_shift
from abml.learn.weight_kernels import curvature, fit_weights, prune
from scipy import optimize, special

from abml.search.compiled import pack
from abml.search.encoding_kernels import ABOVE, AT_MOST


def problem(seed, outcomes, rules=9, cases=150):
    random = np.random.default_rng(seed)
    fires = np.vstack([np.ones((outcomes - 1, cases), bool), random.random((rules, cases)) < 0.4])
    outcome = np.r_[1:outcomes, random.integers(outcomes, size=rules)]
    design = fires[:, None, :] & (outcome[:, None] == np.arange(outcomes))[:, :, None]
    labels = (
        np.tensordot(random.uniform(0, 2, len(fires)), design, 1) + random.gumbel(size=(outcomes, cases))
    ).argmax(0)
    return fires, outcome, design, labels, random.random(cases) < 0.85


@pytest.mark.parametrize("outcomes", [2, 4])
@pytest.mark.parametrize("seed", range(2))
def test_weights_and_curvature_agree_with_a_general_optimiser(seed, outcomes):
    fires, outcome, design, labels, train = problem(seed, outcomes)
    free, size = outcomes - 1, len(fires)
    cost, ridge = np.r_[np.zeros(free), np.linspace(0, 6, size - free)], np.full(size, 0.5)

    def loss(weights):
        logs = special.log_softmax(np.tensordot(weights, design, 1), axis=0)
        return -logs[labels, np.arange(len(labels))][train].sum()

    bounds = [(None, None)] * free + [(0, None)] * (size - free)
    best = optimize.minimize(
        lambda w: loss(w) + cost @ w + ridge @ w**2 / 2, np.zeros(size), bounds=bounds, tol=1e-13
    )
    right = (fires & train & (labels == outcome[:, None])).sum(axis=1)
    weights, chances = np.zeros(size), np.empty((outcomes, len(labels)))
    fit_weights(pack(fires), outcome, cost - right, ridge, pack(train), 1e-9, weights, chances)
    assert weights == pytest.approx(best.x, abs=2e-3)
    assert (weights[free:] == 0).any()

    direction = np.random.default_rng(0).normal(size=size) * 1e-3
    hessian = curvature(pack(fires), outcome, np.arange(size), pack(train), chances)
    bend = loss(weights + direction) + loss(weights - direction) - 2 * loss(weights)
    assert direction @ hessian @ direction == pytest.approx(bend, rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_pruning_equals_refitting_a_quadratic_without_each_rule(seed):
    random = np.random.default_rng(seed)
    root, optimum, price = random.normal(size=(12, 8)), random.uniform(0.1, 1, 8), np.r_[0, np.full(7, 1.0)]
    hessian = root.T @ root

    def refit(kept):
        weights = np.zeros(8)
        weights[kept] = np.linalg.solve(hessian[np.ix_(kept, kept)], (hessian @ optimum)[kept])
        return weights, (weights - optimum) @ hessian @ (weights - optimum) / 2

    expected = list(range(8))
    while len(expected) > 1:
        weights, now = refit(expected)
        worth = {
            r: np.sign(weights[r]) * (refit([k for k in expected if k != r])[1] - now) for r in expected[1:]
        }
        if min(worth.values()) >= 1:
            break
        expected.remove(min(worth, key=worth.get))
    weights, kept = optimum.copy(), np.ones(8, bool)
    prune(hessian.copy(), price, weights, kept)
    assert np.flatnonzero(kept).tolist() == expected != list(range(8))
    assert weights[kept] == pytest.approx(refit(expected)[0][kept])


@pytest.mark.parametrize("test", [AT_MOST, ABOVE])
@pytest.mark.parametrize("seed", range(3))
def test_a_bound_moves_to_the_likeliest_place(seed, test):
    random = np.random.default_rng(seed)
    ranks = np.tile(np.arange(30, dtype=np.int16), 6)

    def chances(rank):
        return special.expit(-1 + 2.0 * ((ranks <= rank) == (test == AT_MOST)))

    has = random.random(len(ranks)) < chances(18)
    expected = max(
        range(8, 21), key=lambda rank: np.log(np.where(has, chances(rank), 1 - chances(rank))).sum()
    )
    everyone = pack(np.ones(len(ranks), bool))
    shift = best_shift(14 << 2 | test, ranks, 30, 6, everyone, 2.0, pack(has), chances(14), 0.0)
    assert np.log(np.where(has, chances(14 + shift), 1 - chances(14 + shift))).sum() == pytest.approx(
        np.log(np.where(has, chances(expected), 1 - chances(expected))).sum()
    )


@pytest.mark.parametrize("seed", range(4))
def test_an_open_bound_gets_the_best_m_estimate(seed):
    random = np.random.default_rng(seed)
    ranks, fixed, train = random.integers(12, size=(1, 90)), random.random(90) < 0.7, random.random(90) < 0.8
    positive = random.random(90) < np.where(ranks[0] < 5, 0.9, 0.3)

    def quality(covered):
        return ((covered & train & positive).sum() + 2 * positive[train].mean()) / (
            (covered & train).sum() + 2
        )

    cuts, covered = np.empty(1, np.int64), np.empty(90, bool)
    best_cuts(ranks, np.array([10]), fixed, train, positive, 2.0, cuts, covered)
    assert (covered == fixed & (ranks[0] <= cuts[0])).all()
    assert quality(covered) == pytest.approx(max(quality(fixed & (ranks[0] <= cut)) for cut in range(10)))
