"""A points card keeps to its room and to the expert's word, and what is printed is what predicts."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from abml import ABCN2Classifier, AbmlError, load_model, save_model
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.rule import rule_name
from abml.views.blocks import Band, Tabular, spans
from abml.views.card import card_view
from tests.learn.test_bans import LEVELS, as_it_rises
from tests.made import mixed_table

SHAPES = [(2, None), (3, None), (3, {"X": ["a", "b"], "Y": ["b", "c"]})]


def signs(weights, rows=1500, seed=0):
    """Simulated: independent findings s0, s1 and so on, with these log-odds."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(2, size=(rows, len(weights)))).add_prefix("s")
    return table, (random.random(rows) < expit((table - 0.5) @ weights)).astype(int)


def plain(text):
    return "".join(span.text for span in spans(text)).replace("−", "-")


def by_hand(model, truth):
    """Each case's entry in each printed table of totals, worked out from the printed points alone."""
    points, *tables = (block for block in card_view(model) if isinstance(block, Tabular))
    names, sums = list(map(rule_name, range(len(model.rules)))), {}
    conclusion = model.classes[1]
    for row in points.rows:
        if isinstance(row, Band):
            conclusion = row.text.split()[2]
            continue
        own = truth[names.index(plain(row[0]).split()[0])]
        added = np.select([own == TRUE, own == UNKNOWN], [int(plain(row[1])), int(plain(row[2]))])
        sums[conclusion] = sums.get(conclusion, 0) + added
    found = {}
    for table in tables:
        name, *cells = table.rows[0]
        totals = sums.get(name.split()[-1], np.zeros(truth.shape[1]))
        entries = found.setdefault(name.split()[-1], np.full(truth.shape[1], np.nan))
        for head, cell in zip(map(plain, table.header[1:]), cells, strict=True):
            meets = {"≤": np.less_equal, "≥": np.greater_equal}.get(head[0], np.equal)
            entries[meets(totals, int(head.split()[-1]))] = float(cell.strip("<>%"))
    return pd.DataFrame(found)


@pytest.mark.filterwarnings("ignore:the rules have no grounds")
@pytest.mark.parametrize("seed", range(15))
def test_the_printed_card_gives_the_model_s_probabilities(seed, tmp_path):
    (classes, components), room = SHAPES[seed % 3], (2, 3, 5, 8, 12)[seed % 5]
    table, labels = mixed_table(seed, 250, classes)
    fitted = ABCN2Classifier(points=room, components=components).fit(table, labels)
    save_model(fitted.model_, tmp_path / "card.json")
    model = load_model(tmp_path / "card.json")
    assert 0 < sum(len(rule.conditions) for rule in model.rules) <= room
    assert all(type(rule.points) is int and 1 <= abs(rule.points) <= 5 for rule in model.rules)

    truth = model.truth(model.prepare(table))
    read, expected = by_hand(model, truth).to_numpy(), fitted.predict_proba(table)
    if components:
        assert read / 100 == pytest.approx(model.combiner.beliefs(model.rules, truth), abs=0.0101)
    elif classes == 2:
        assert read[:, 0] / 100 == pytest.approx(expected[:, 1], abs=0.0101)
    else:
        assert read / read.sum(axis=1, keepdims=True) == pytest.approx(expected, abs=0.005)


def test_true_points_are_found_in_proportion():
    table, labels = signs([2.4, -1.6, 0.8, 0, 0], rows=6000)
    rules = ABCN2Classifier(points=3).fit(table, labels).rules_
    points = {rule.attributes[0]: rule.points for rule in rules}
    assert points == {"s0": 3, "s1": 2, "s2": 1}
    assert rules[0].weight / rules[0].points == pytest.approx(0.8, abs=0.08)


def test_the_card_is_as_good_as_the_best_of_all_subsets():
    table, labels = signs([1.5, 1.5, 1.0, 0.3, 0.0])
    # It tells most by itself, and so is taken first; but beside its parts it tells nothing.
    table["blur"] = np.where(np.arange(len(table)) % 8, table.s0 | table.s1, table.s4)
    losses = [
        log_loss(labels, LogisticRegression().fit(part := table[list(names)], labels).predict_proba(part))
        for names in combinations(table, 3)
    ]
    card = ABCN2Classifier(points=3).fit(table, labels)
    assert log_loss(labels, card.predict_proba(table)) < min(losses) + 0.002


def test_the_expert_s_sign_goes_before_a_better_one_but_a_wrong_sign_does_not():
    table, labels = signs([2.0, 1.3, 1.1, 0.0])

    def card(*stated):
        steps = [{"rule": [reason], "for": 1} for reason in stated]
        return ABCN2Classifier(points=2).fit(table, labels, arguments=steps).model_

    assert card().used == {"s0", "s1"} and card("s2 = 1").used == {"s0", "s2"}
    for wrong in ("s3 = 1", "s2 = 0"):
        model = card(wrong)
        assert model.used == {"s0", "s1"} and "leaves off 1 of the expert's rules" in model.remarks[-1]
        assert [str(rule.conditions[0]) for rule in model.left_off] == [wrong]


def test_a_law_is_on_the_card_and_takes_its_room():
    table, labels = signs([2.0, 1.3, 0.0, 0.0], rows=300)
    law = [{"rule": ["s2 = 1", "s3 = 1"], "against": 1, "always": True}]
    fitted = ABCN2Classifier(points=3).fit(table, labels, arguments=law)
    assert fitted.model_.used == {"s0", "s2", "s3"}
    assert not fitted.predict_proba(table.query("s2 == 1 and s3 == 1"))[:, 1].any()
    assert "is ruled out" in plain(card_view(fitted.model_)[-1].items)
    with pytest.raises(AbmlError, match="the laws have 2 conditions, and the card has room for 1"):
        ABCN2Classifier(points=1).fit(table, labels, arguments=law)


@pytest.mark.parametrize("seed", range(6))
def test_trends_vetoes_and_min_cases_hold(seed):
    classes, components = SHAPES[seed % 3]
    table, labels = mixed_table(seed, 300, classes)
    top = "Y" if components else "abc"[classes - 1]
    steps = [{"trend": "size", "against": top}, {"veto": "flag = True", "for": top}]
    learner = ABCN2Classifier(points=10, components=components, min_cases=70)
    model = learner.fit(table, labels, arguments=steps).model_
    assert model.is_card and min(rule.covered for rule in model.rules) >= 70
    assert np.diff(as_it_rises(model, table, "size", LEVELS["size"], top), axis=0).max() <= 1e-12
    assert not any(rule.stance == f"for {top}" and "flag = True" in str(rule) for rule in model.rules)


@pytest.mark.parametrize(
    "settings",
    [
        {"points": 0},
        {"points": 2.5},
        {"points": 5, "method": "thesis"},
        {"points": 5, "combine": "best-rule"},
    ],
)
def test_settings_that_make_no_card_are_refused(settings):
    with pytest.raises(AbmlError, match="points"):
        ABCN2Classifier(**settings).fit(*signs([1.0], rows=20))


def test_a_file_whose_points_and_weights_disagree_is_refused(tmp_path):
    save_model(
        ABCN2Classifier(points=2).fit(*signs([2.0, 1.0], rows=300)).model_, path := tmp_path / "m.json"
    )
    content = json.loads(path.read_text())
    content["rules"][1]["weight"] += 0.1
    path.write_text(json.dumps(content))
    with pytest.raises(AbmlError, match="R2 do not match the card's points"):
        load_model(path)
