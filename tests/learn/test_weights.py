import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from abml.learn.forward import Quadratic, bargains
from abml.learn.laplace import Curvature, Prior, posterior
from abml.learn.weights import fit_weights


@pytest.mark.parametrize("seed", range(3))
def test_weights_agree_with_a_general_optimiser(seed):
    random = np.random.default_rng(seed)
    columns = np.vstack([np.ones(150), random.random((9, 150)) < 0.4])
    offset, cost, ridge = random.normal(size=150), np.r_[0, np.linspace(0, 6, 9)], np.full(10, 0.5)
    target = (random.random(150) < special.expit(random.uniform(0, 2, 10) @ columns - 5)).astype(float)

    def loss(weights):
        chances = special.expit(offset + weights @ columns)
        return -stats.bernoulli.logpmf(target, chances).sum() + cost @ weights + ridge @ weights**2 / 2

    best = optimize.minimize(loss, np.zeros(10), bounds=[(None, None)] + [(0, None)] * 9, tol=1e-13)
    weights = fit_weights(columns, target, offset, ridge, cost, np.zeros(10), 1e-9).weights
    assert weights == pytest.approx(best.x, abs=2e-3)
    assert (weights[1:] == 0).any()


@pytest.mark.parametrize("seed", range(4))
def test_forward_selection_equals_refitting_with_each_column(seed):
    random = np.random.default_rng(seed)
    root, slopes, prices = (
        random.normal(size=(12, 8)),
        random.normal(size=8),
        random.uniform(0.005, 0.02, (2, 8)),
    )
    hessian, taken = root.T @ root, []

    def fit(columns):
        weights = np.linalg.solve(hessian[np.ix_(columns, columns)], slopes[columns])
        return weights, weights @ slopes[columns] / 2

    def worth(column):
        weights, gain = fit([*taken, column])
        return (gain - fit(taken)[1]) / prices[int(weights[-1] < 0), column]

    while len(taken) < 8 and worth(best := max(set(range(8)) - set(taken), key=worth)) > 1:
        taken.append(best)
    quadratic = Quadratic(slopes.copy(), hessian.diagonal().copy(), prices.copy(), np.empty((8, 8)))
    found = np.empty(8, dtype=np.int64)
    assert found[: bargains(quadratic, hessian, found)].tolist() == taken
    assert len(taken) > 1


@pytest.mark.parametrize("shape", [(30, 7), (7, 30)])
def test_the_curvature_is_the_same_by_cases_and_by_columns(shape):
    random = np.random.default_rng(0)
    rows, slope, further = (
        random.normal(size=shape),
        random.normal(size=shape[1]),
        random.normal(size=(3, shape[0])),
    )
    design, deviations, spreads = rows, random.random(shape[0]), random.random(shape[1])
    rows, scaled = design * deviations[:, None] * spreads, further * deviations
    curvature, inverse = (
        Curvature(design, deviations, spreads),
        np.linalg.inv(rows.T @ rows + np.eye(shape[1])),
    )
    hat = rows @ inverse @ rows.T
    assert curvature.solve(slope) == pytest.approx(inverse @ slope)
    assert curvature.log_determinant == pytest.approx(-np.linalg.slogdet(inverse)[1])
    assert curvature.determined() == pytest.approx(1 - inverse.diagonal())
    assert curvature.leverages() == pytest.approx(hat.diagonal())
    assert curvature.unexplained(further) == pytest.approx(scaled @ scaled.T - scaled @ hat @ scaled.T)


def test_the_evidence_is_the_integral_over_the_prior():
    random = np.random.default_rng(0)
    column = random.normal(size=80)
    labels = (random.random(80) < special.expit(column)).astype(float)

    def joint(weight):
        return stats.bernoulli.pmf(labels, special.expit(weight * column)).prod() * stats.norm.pdf(
            weight, 0.3, 0.7
        )

    exact = np.log(integrate.quad(joint, -3, 4, epsabs=0)[0])
    fitted = posterior(column[:, None], labels, Prior.of(1, 0.7, 0.3), tails=1e9)
    assert fitted.evidence == pytest.approx(exact, abs=0.1)


def test_leaving_a_case_out_is_close_to_fitting_without_it():
    random = np.random.default_rng(0)
    design, prior = random.normal(size=(60, 10)), Prior.of(10, 0.5)
    labels = (random.random(60) < special.expit(design[:, 0])).astype(float)
    fitted = posterior(design, labels, prior, tails=1e9)
    refitted = [
        design[case] @ posterior(np.delete(design, case, 0), np.delete(labels, case), prior, 1e9).weights
        for case in range(60)
    ]
    assert np.abs(fitted.left_out[0] - refitted).mean() < np.abs(fitted.scores - refitted).mean() / 5
