import numpy as np
import pytest
from scipy import integrate, optimize, special, stats
from sklearn.linear_model import LogisticRegression

from abml.learn.logistic import Observations, Penalty, fit_logistic
from abml.learn.reference.laplace import Hessian, StudentPrior, posterior


@pytest.mark.parametrize("seed", range(3))
def test_weights_agree_with_a_general_optimiser(seed):
    random = np.random.default_rng(seed)
    columns, counts = np.vstack([np.ones(150), random.random((9, 150)) < 0.4]), random.uniform(0.5, 1.5, 150)
    offset, costs = random.normal(size=150), np.linspace(0, 6, 9)
    target = (random.random(150) < special.expit(random.uniform(0, 2, 10) @ columns - 5)).astype(float)

    def loss(weights):
        chances = special.expit(offset + weights @ columns)
        return -counts @ stats.bernoulli.logpmf(target, chances) + costs @ weights[1:] + weights @ weights / 4

    best = optimize.minimize(loss, np.zeros(10), bounds=[(None, None)] + [(0, None)] * 9, tol=1e-13)
    data, prior = Observations(target, counts, offset), Penalty.nonnegative(9, 0.5, costs, intercept=0.5)
    weights = fit_logistic(columns, data, prior, np.zeros(10), 1e-9).weights
    assert weights == pytest.approx(best.x, abs=2e-3)
    assert (np.abs(weights[1:]) < 1e-12).any()


def test_several_classes_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    table = random.normal(size=(200, 2))
    labels = (table @ random.normal(size=(2, 3)) + random.gumbel(size=(200, 3))).argmax(axis=1)
    data = Observations(np.eye(3)[labels].T.ravel(), classes=3)
    fit = fit_logistic(np.kron(np.eye(3), table.T), data, Penalty(np.eye(6)), np.zeros(6), 1e-10)
    peer = LogisticRegression(fit_intercept=False, tol=1e-10).fit(table, labels)
    assert fit.converged and fit.weights == pytest.approx(peer.coef_.ravel(), abs=1e-4)


@pytest.mark.parametrize("start", [-30, -3, 3, 30])
def test_a_start_far_from_the_answer_does_not_swing(start):
    data = Observations(np.array([0.0, 1, 1, 1]))
    fit = fit_logistic(np.ones((1, 4)), data, Penalty(np.full((1, 1), 1e-9)), np.array([start], float), 1e-12)
    assert fit.weights == pytest.approx([np.log(3)])


@pytest.mark.parametrize("shape", [(30, 7), (7, 30)])
def test_the_hessian_is_the_same_by_cases_and_by_columns(shape):
    random = np.random.default_rng(0)
    design, gradient, further = (random.normal(size=size) for size in (shape, shape[1], (3, shape[0])))
    deviations, spreads = random.random(shape[0]), random.random(shape[1])
    rows, scaled = design * deviations[:, None] * spreads, further * deviations
    hessian, inverse = Hessian(design.T, deviations, spreads), np.linalg.inv(rows.T @ rows + np.eye(shape[1]))
    hat = rows @ inverse @ rows.T
    assert hessian.solve(gradient) == pytest.approx(inverse @ gradient)
    assert hessian.log_determinant == pytest.approx(-np.linalg.slogdet(inverse)[1])
    assert hessian.determined() == pytest.approx(1 - inverse.diagonal())
    assert hessian.leverages() == pytest.approx(hat.diagonal())
    assert hessian.unexplained(further) == pytest.approx(scaled @ scaled.T - scaled @ hat @ scaled.T)


def test_the_evidence_is_the_integral_over_the_prior():
    random = np.random.default_rng(0)
    column = random.normal(size=80)
    labels = (random.random(80) < special.expit(column)).astype(float)

    def joint(weight):
        likelihood = stats.bernoulli.pmf(labels, special.expit(weight * column)).prod()
        return likelihood * stats.norm.pdf(weight, 0.3, 0.7)

    exact = np.log(integrate.quad(joint, -3, 4, epsabs=0)[0])
    fitted = posterior(column[None], Observations(labels), StudentPrior.of(1, 0.7, 0.3), tails=1e9)
    assert fitted.evidence == pytest.approx(exact, abs=0.1)


def test_leaving_a_case_out_is_close_to_fitting_without_it():
    random = np.random.default_rng(0)
    design, prior = random.normal(size=(60, 10)), StudentPrior.of(10, 0.5)
    labels = (random.random(60) < special.expit(design[:, 0])).astype(float)

    def fit(rows):
        return posterior(design[rows].T, Observations(labels[rows]), prior, tails=1e9)

    fitted = fit(np.arange(60))
    refitted = [design[case] @ fit(np.arange(60) != case).weights for case in range(60)]
    assert np.abs(fitted.left_out[0] - refitted).mean() < np.abs(fitted.scores - refitted).mean() / 5
