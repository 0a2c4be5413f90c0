import itertools

import numpy as np
import pandas as pd
import pytest

from abml import imitate
from abml.audit import audit
from abml.audit.constraints import Constraints, _by_chance
from abml.rules.syntax import parse_condition


def ages(count=200):
    random = np.random.RandomState(0)
    onset = random.randint(30, 80, count)
    diagnosed = onset + random.randint(0, 4, count)
    columns = {"onset": onset, "diagnosed": diagnosed, "age": diagnosed + random.randint(0, 9, count)}
    others = {"weight": random.randint(50, 90, count), "height": random.randint(150, 190, count)}
    return pd.DataFrame(columns | others).assign(slow=random.choice(["no", "yes"], count), diagnosis="no")


def test_the_chance_of_an_order_is_the_share_of_pairings_that_keep_it():
    low, high = np.array([1.0, 2, 2, 4, 5, 3]), np.array([2.0, 2, 6, 4, 7, 5])
    kept = [(low <= np.array(shuffled)).all() for shuffled in itertools.permutations(high)]
    assert _by_chance(np.append(low, 9), np.append(high, np.nan)) == pytest.approx(np.mean(kept))


def test_an_order_needs_every_case_enough_cases_and_overlapping_ranges(rule_base):
    def orderings(table):
        return Constraints(rule_base(table, {}).state).orderings

    table = ages()
    assert set(orderings(table)) == set(itertools.combinations(["onset", "diagnosed", "age"], 2))
    assert not orderings(table.head(5))
    table.loc[199, "age"] = 20
    assert orderings(table) == (("onset", "diagnosed"),)


@pytest.mark.parametrize(
    ("onset", "age", "clash"),
    [("> 60", "<= 50", True), ("= 60", "= 50", True), ("!= 60", "<= 50", False), ("> 60", "> 50", False)],
)
def test_findings_clash_where_their_bounds_break_the_order(rule_base, onset, age, clash):
    state = rule_base(ages(), {}).state
    findings = [parse_condition(text, state.attributes) for text in (f"onset {onset}", f"age {age}")]
    assert Constraints(state).clashing(findings).tolist() == [[False, clash], [clash, False]]


@pytest.mark.parametrize("conditions", ["slow = yes", "age <= 50", "onset > 60 AND age <= 65"])
def test_probes_keep_the_order_and_still_test_everything(rule_base, conditions):
    result = audit(rule_base(ages(), {f"IF {conditions} THEN yes": 3}))
    probes = pd.DataFrame([probe.findings for probe in result.probes]).drop(columns="slow").astype(float)
    assert probes.eval("onset <= diagnosed <= age").all()
    assert not result.untested


def test_a_classifier_gets_whole_probes_that_keep_the_order():
    imitation = imitate(lambda X: X["slow"], ages().drop(columns="diagnosis"))
    assert imitation.frame(imitation.audit().probes).eval("onset <= diagnosed <= age").all()
