import itertools

import numpy as np
import pandas as pd
import pytest

from abml import ABCN2Classifier, load_model, save_model
from abml.learn.candidates.polishing import Polisher, best_cut, listing_cost
from abml.rules.condition import Comparison
from benchmarks.planted import planted
from benchmarks.truth import RARE_RULE, few_rules, rare_class, rare_marker, set_of_values, size, states
from tests.made import cases_of, mixed_table


def test_a_conjunction_is_stated_as_one():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"age": random.integers(20, 90, 400), "bmi": random.integers(17, 35, 400)})
    ill = np.where((table.age > 60) & (table.bmi > 25), "ill", "well")
    [rule] = ABCN2Classifier().fit(table, ill).rules_
    assert (set(map(str, rule.conditions)), rule.conclusion) == ({"age > 60", "bmi > 25"}, "ill")


def test_planted_rules_are_stated_at_about_their_length():
    runs = [(ABCN2Classifier().fit(table, y), truth) for table, y, truth in map(few_rules, range(500, 530))]
    assert sum(states(*run) for run in runs) >= 27
    assert np.mean([size(fitted) / sum(map(len, truth)) for fitted, truth in runs]) <= 1.3


def test_many_values_of_a_category_are_one_condition_that_can_be_saved(tmp_path):
    table, labels = set_of_values(20)
    fitted = ABCN2Classifier().fit(table, labels)
    shares = labels[table.x0 > -0.3].groupby(table.site).mean()
    [listed] = [c for rule in fitted.rules_ for c in rule.conditions if c.attribute == "site"]
    assert (listed.operator, set(listed.value), size(fitted)) == ("in", set(shares.index[shares > 0.5]), 2)
    save_model(fitted.model_, tmp_path / "model.json")
    saved = load_model(tmp_path / "model.json").predict_proba(table)
    assert saved.to_numpy() == pytest.approx(fitted.predict_proba(table))


def test_values_that_are_ruled_out_one_by_one_become_one_condition():
    table = pd.DataFrame({"site": np.random.default_rng(0).choice(list("abcdefgh"), 400)})
    labels, conditions = (
        ~table.site.isin(list("adf")),
        tuple(Comparison("site", "!=", value) for value in "adf"),
    )
    polished = Polisher(cases_of(table), np.arange(400), 1, True).polished(
        conditions, labels.to_numpy() - 0.5
    )
    assert list(map(str, polished)) == ["site not in (a, d, f)"]


@pytest.mark.parametrize(("rows", "bound"), [(2000, 2.08), (20_000, 2.88)])
def test_a_rare_class_gets_its_rule(rows, bound):
    fitted = ABCN2Classifier().fit(*rare_class(20, rows, bound))
    assert states(fitted, RARE_RULE) and size(fitted) == 2


def test_a_marker_too_rare_for_the_sample_is_found():
    table, labels = rare_marker(160_000, seed=3)
    assert ABCN2Classifier().fit(table, labels).predict(table[table.marker == 1]).all()


@pytest.mark.parametrize("method", ["default", "thesis"])
@pytest.mark.parametrize(("rows", "least"), [(300, 40), (2000, 300), (20_000, 4000)])
def test_no_rule_covers_fewer_cases_than_asked(method, rows, least):
    table, labels, _ = few_rules(2, rows)
    free, held = (ABCN2Classifier(method=method, min_cases=n).fit(table, labels).rules_ for n in (1, least))
    assert min(rule.covered for rule in free) < least <= min(rule.covered for rule in held)


def test_the_order_of_the_rows_has_no_bearing():
    table, labels = mixed_table(0, 150)
    order = np.random.default_rng(0).permutation(150)
    fitted = ABCN2Classifier().fit(table, labels)
    assert ABCN2Classifier().fit(table.iloc[order], np.asarray(labels)[order]).rules_ == fitted.rules_


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("above", "rounding"), [(True, 0.0), (False, 0.0), (True, 2.0)])
def test_the_best_cut_is_the_roundest_of_the_best(seed, above, rounding):
    random = np.random.default_rng(seed)
    values, gains = np.sort(random.integers(51, 75, size=200)).astype(float), random.normal(size=200) / 3
    kept = {cut: gains[(values > cut) == above] for cut in np.unique(values)[:-1]}
    sums = {cut: own.sum() for cut, own in kept.items() if len(own) >= 30}
    good = [cut for cut in sums if sums[cut] >= max(sums.values()) - rounding]
    best = max(good, key=lambda cut: (cut % 10 == 0, cut % 5 == 0, sums[cut]))
    expected = (best, best + 1, sums[best] - gains.sum())
    assert best_cut(values, gains, above, 30, rounding) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_set_of_values_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    sites, gains = random.choice(list("abcdef"), 90), random.normal(size=90)
    cases = cases_of(pd.DataFrame({"site": sites}))
    sets = [listed for count in range(1, 6) for listed in itertools.combinations("abcdef", count)]
    best = max(sets, key=lambda listed: gains[np.isin(sites, listed)].sum() - listing_cost(len(listed), 6))
    move = Polisher(cases, np.arange(90), 1, True).best_values("site", (), gains)
    assert move.condition.holds(cases).tolist() == np.isin(sites, best).tolist()


def test_rules_that_stand_out_only_together_are_found_among_many_columns():
    tables = [planted(1200, seed, numbers=490) for seed in range(20)]
    scores = [ABCN2Classifier().fit(X[1000:], y[1000:]).score(X[:1000], y[:1000]) for X, y in tables]
    assert np.mean(scores) > 0.8
