import itertools
import json
import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from abml import AbmlError
from abml.audit.discovery import discover
from abml.search import exhaustive
from benchmarks.discovery import finds_in_noise, planted, planted_found, study_of


def small_table(seed):
    random = np.random.RandomState(seed)
    table = pd.DataFrame(
        {
            name: random.choice(list(values), 400)
            for name, values in {"a": "pq", "b": "pq", "c": "pqr"}.items()
        }
    )
    table["x"] = np.where(random.rand(400) < 0.1, np.nan, random.randint(4, size=400))
    first, second = table.eval("a == 'p' and b == 'q' and c != 'r'"), table.eval("x > 0 and x < 3")
    labels = np.where(first, "u", np.where(second, "v", "w"))
    return table.assign(diagnosis=np.where(random.rand(400) < 0.1, random.choice(list("uvw"), 400), labels))


@cache
def fisher(right, covered, positives, total):
    return hypergeom.sf(right - 1, total, positives, covered)


def brute_force(table, length, alpha):
    """Straight from the definition, with no pruning."""
    tests = {f"{name} = {value}": table[name] == value for name in "abc" for value in set(table[name])}
    tests |= {f"c != {value}": table.c != value for value in "pqr"}
    tests |= {f"x <= {cut}": table.x <= cut for cut in range(3)} | {
        f"x > {cut}": table.x > cut for cut in range(3)
    }
    rows = {text: set(table.index[holds]) for text, holds in tests.items()}
    rules = [frozenset(rule) for k in range(length + 1) for rule in itertools.combinations(tests, k)]
    covers = {rule: set(table.index).intersection(*(rows[text] for text in rule)) for rule in rules}
    found = {}
    for label in "uvw":
        positive = set(table.index[table.diagnosis == label])
        counts = {rule: (len(cases & positive), len(cases)) for rule, cases in covers.items()}
        for rule in rules[1:]:
            (right, covered), subs = counts[rule], [counts[sub] for sub in rules if sub < rule]
            if all(right * total > positives * covered for positives, total in subs):
                p_value = max(fisher(right, covered, *sub) for sub in subs)
                if p_value <= alpha / length / (3 * math.comb(len(tests), len(rule))):
                    found[rule, label] = (right, covered, pytest.approx(p_value, rel=1e-6, abs=0))
    return found


def listed(discovery):
    return {
        (frozenset(map(str, r.rule.conditions)), r.rule.conclusion): (r.rule.right, r.rule.covered, r.p_value)
        for r in discovery.regularities
    }


@pytest.mark.parametrize(
    ("seed", "length", "alpha"), [(0, 1, 0.05), (1, 2, 0.05), (2, 3, 0.05), (3, 3, 0.9), (4, 4, 0.9)]
)
def test_discovery_equals_brute_force(tmp_path, seed, length, alpha):
    table = small_table(seed)
    expected = brute_force(table, length, alpha)
    assert listed(discover(study_of(table, tmp_path), length, alpha=alpha)) == expected
    assert max(len(rule) for rule, _ in expected) >= min(length, 3)


def test_filters_only_hide(tmp_path):
    study = study_of(small_table(0), tmp_path)
    everything = discover(study).regularities

    def names(regularity):
        return {condition.attribute for condition in regularity.rule.conditions}

    for options, keep in [
        ({"conclusion": "V"}, lambda r: r.rule.conclusion == "v"),
        ({"attributes": ["a, b"]}, lambda r: names(r) <= {"a", "b"}),
        ({"involving": ["x"]}, lambda r: "x" in names(r)),
        ({"min_probability": 0.8}, lambda r: r.rule.quality >= 0.8),
    ]:
        kept = [str(r.rule) for r in everything if keep(r)]
        assert [str(r.rule) for r in discover(study, **options).regularities] == kept
        assert 0 < len(kept) < len(everything)


def test_planted_rules_are_found(tmp_path):
    assert planted_found(study_of(planted(1000, 100), tmp_path)) == [True, True]


def test_noise_seldom_gives_anything(tmp_path):
    assert sum(finds_in_noise(planted(200, seed).iloc[:, 8:], seed, tmp_path) for seed in range(20)) <= 1


def test_a_patient_with_many_rows_counts_once(tmp_path):
    people = planted(40, 0).assign(diagnosis=["ill", "well"] * 20, patient=range(40))
    visits = pd.concat([people] * 15)
    assert discover(study_of(visits.drop(columns="patient"), tmp_path), 1).regularities
    found = discover(study_of(visits, tmp_path, more="group: patient"), 1)
    assert (found.cases, found.regularities) == (40, [])


def test_what_the_model_lacks_comes_first_with_a_case_to_argue(rule_base, tmp_path):
    table = planted(1000, 1).replace({"ill": "yes", "well": "no"})
    found = discover(rule_base(table, {"IF a = 1 AND b = 1 THEN yes": 3.5}, intercepts=(0, -1.3)))
    first, standings = found.regularities[0], {str(r.rule): r.standing for r in found.regularities}
    assert (str(first.rule), first.standing) == ("IF c = 1 AND d = 0 AND e = 1 THEN yes", "missed")
    assert standings["IF a = 1 AND b = 1 THEN yes"] == found.regularities[-1].standing == "stated"
    study = study_of(table, tmp_path)
    for regularity in discover(study, conclusion="yes").regularities[:3]:
        rule = study.review({**regularity.argument, "exactly": True}).rule
        assert (rule.right, rule.wrong) == (regularity.rule.right, regularity.rule.wrong)


def test_forbidden_attributes_stay_out(tmp_path):
    study = study_of(small_table(0), tmp_path, more="history: [{forbid: a}, {forbid: x, for: v}]")
    used = {(c.attribute, r.rule.conclusion) for r in discover(study).regularities for c in r.rule.conditions}
    assert ("x", "w") in used and not used & {("a", "u"), ("x", "v")}


def test_too_much_is_refused(tmp_path, monkeypatch):
    study = study_of(planted(1000, 0), tmp_path)
    with pytest.raises(AbmlError, match="too many rules of length 6"):
        discover(study, 6, cuts=500)
    monkeypatch.setattr(exhaustive, "MOST_FOUND", 3)
    with pytest.raises(AbmlError, match="more than 3 rules"):
        discover(study)


def test_the_command(clinic, abml):
    path = clinic(steps="- retract: 1\n- retract: 2\n").path
    assert "IF slow = yes THEN PMT" in abml("discover", path, "--for", "PMT").out
    rules = json.loads(abml("discover", path, "--attributes", "spiral", "--json").out)["regularities"]
    assert {rule["conditions"][0] for rule in rules} <= {"spiral = yes", "spiral = no"} and rules
    for option, value in [
        ("--length", 0),
        ("--min-probability", 80),
        ("--for", "X"),
        ("--involving", "agee"),
    ]:
        assert abml("discover", path, option, value).code == 2
