"""Rules that an expert would sign: few, steady, and none by chance. All tables are simulated, but for PADS."""

import ast
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import abml.learn
from abml import ABCN2Classifier, AbmlError, AbmlWarning, Study, load_model, save_model
from abml.learn.task import Task
from abml.rules.combine import Outcomes
from abml.views.rules import fate, rule_figures
from benchmarks import simulated_expert, truth
from tests.learn.test_trust import NOISE, SIGNS, arguing, cohort
from tests.made import cases_of, mixed_table


def fit(table, labels, steps=(), **settings):
    return ABCN2Classifier(**settings).fit(table, labels, arguments=steps).model_


def cut_offs(model):
    found = defaultdict(set)
    for condition in (c for rule in model.rules for c in rule.conditions if c.side):
        found[condition.attribute].add(condition.value)
    return found


def by_age(seed, rows, log_odds):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"age": random.integers(20, 100, rows), "sex": random.choice(["F", "M"], rows)})
    return table, random.random(rows) < expit(log_odds(table.age))


def test_a_reason_that_is_given_five_times_gives_one_rule():
    table, ill = cohort(200, 0)
    model = fit(table, ill, arguing(table, ill, ["sign0 = 1"] * 5))
    [rule] = [rule for rule in model.rules if "sign0" in rule.attributes]
    assert len(rule.arguments) == 5 and [statement.rules for statement in model.statements] == [(rule,)] * 5


@pytest.mark.parametrize("reason", ["age is high", "age > {bound}"])
def test_one_finding_at_many_thresholds_gives_at_most_two_rules(reason):
    table, ill = by_age(0, 100, lambda age: (age - 60) / 12)
    rows = table[ill & (table.age > 62)].drop_duplicates("age").index[:6]
    model = fit(
        table, ill, [{"argue": row, "because": reason.format(bound=table.age[row] - 1)} for row in rows]
    )
    assert len(cut_offs(model)["age"]) <= 2
    for row, statement in zip(rows, model.statements, strict=True):
        assert statement.rules and all(rule.covers(cases_of(table))[row] for rule in statement.rules)


@pytest.mark.parametrize("seed", range(4))
def test_reasons_stay_together_only_where_they_work_together(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.random((300, 6)) < 0.5, columns=list("abcdef")).astype(int)
    found = []
    for log_odds in (3.0 * table.a * table.b - 1.5, 1.8 * (table.a + table.b - 1)):
        ill = random.random(300) < expit(log_odds)
        [statement] = fit(table, ill, arguing(table, ill, ["a = 1, b = 1"])).statements
        found.append(sorted(rule.attributes for rule in statement.rules))
    assert found == [[("a", "b")], [("a",), ("b",)]]


def test_a_second_true_reason_does_not_make_the_model_worse():
    new, truth, losses = *cohort(3000, 99), []
    for seed in range(12):
        table, ill = cohort(120, seed)
        pairs = [f"{SIGNS[at]} = 1, {SIGNS[at + 3]} = 1" for at in range(3)]
        two = arguing(
            table,
            ill,
            [
                pair
                for pair in pairs
                if (table.eval(pair.replace("=", "==").replace(",", " and")) & ill).sum() > 2
            ],
        )
        one = [{**step, "because": step["because"].split(",")[0]} for step in two]
        losses.append(
            [
                ((fit(table, ill, steps).predict_proba(new)["True"] - truth) ** 2).mean()
                for steps in (one, two)
            ]
        )
    with_one, with_two = np.mean(losses, axis=0)
    assert with_two < with_one - 0.005


def test_an_argument_that_the_table_speaks_against_gives_no_rule_and_says_so(tmp_path):
    table, ill = cohort(400, 0)
    model = fit(table, ill, arguing(table, ill, ["sign0 = 0", "sign1 = 1"]))
    save_model(model, tmp_path / "model.json")
    for own in (model, load_model(tmp_path / "model.json")):
        wrong, right = own.statements
        assert not wrong.rules and "speaks against" in fate(wrong, own)
        assert "IF sign0 = 0 THEN True is left out" in own.remarks[0]
        assert fate(right, own) == f"It stands in the model as R{own.rules.index(right.rules[0]) + 1}."


def test_a_vetoed_reason_is_not_split_off_from_its_argument():
    table, ill = cohort(400, 0)
    steps = arguing(table, ill, ["sign0 = 1, sign1 = 1"])
    [split] = [rule for rule in fit(table, ill, steps).rules if rule.attributes == ("sign0",)]
    assert split.arguments and split.open_to_veto == split.conditions
    model = fit(table, ill, [*steps, {"veto": "sign0 = 1", "for": True}])
    assert model.statements[0].rules and ("sign0",) not in [rule.attributes for rule in model.rules]


def test_a_reason_stays_in_the_expert_s_words_and_gives_no_twin():
    table, ill = cohort(300, 0)
    steps = arguing(table, ill, ["sign0 = 1, sign1 = 1", "sign0 = 1, sign2 = 1"])
    steps += arguing(table, ~ill, ["sign3 = 0, sign0 = 0"])
    rules = fit(table, ill, steps).rules
    assert all(rule.arguments for rule in rules if rule.attributes[0] in SIGNS[:4])
    assert [rule.attributes for rule in rules].count(("sign0",)) == 1


def test_one_true_step_gets_one_cut_off():
    found = [cut_offs(fit(*by_age(seed, 400, lambda age: 3.5 * (age > 65) - 2)))["age"] for seed in range(10)]
    assert max(map(len, found)) <= 2 and sum(own == {65} for own in found) >= 7


def test_cut_offs_are_round_unless_the_expert_has_their_own():
    tables = [by_age(seed, 100, lambda age: (age - 60) / 12) for seed in range(10)]
    assert np.mean([cut % 5 == 0 for table, ill in tables for cut in cut_offs(fit(table, ill))["age"]]) >= 0.8
    table, ill = tables[0]
    step = {"argue": table.index[ill & (table.age > 80)][0], "because": "age > 62"}
    assert 62 in cut_offs(fit(table, ill, [step]))["age"]


def test_size_follows_the_evidence():
    def size(rows, seed):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(rows, 16))).add_prefix("x")
        return len(fit(table, random.random(rows) < expit(table @ 0.85 ** np.arange(16))).rules)

    small, large = (np.mean([size(rows, seed) for seed in range(6)]) for rows in (60, 600))
    assert 2 < small < 0.7 * large


def test_a_firm_rule_is_hardly_ever_on_noise():
    firm = [rule for seed in range(40) for rule in fit(*cohort(250, seed)).rules if rule.firm]
    assert len(firm) > 80 and np.mean([rule.attributes[0] in NOISE for rule in firm]) <= 0.05


def test_a_rule_against_its_own_record_says_why():
    random = np.random.default_rng(0)
    shared = random.normal(size=1500)
    table = pd.DataFrame({name: shared + random.normal(size=1500) / 2 > 0 for name in ("strong", "weak")})
    model = fit(table, random.random(1500) < expit(4 * table.strong - 1.5 * table.weak - 1.2))
    by_name = {rule.attributes[0]: rule for rule in model.rules}
    assert by_name["weak"].right < by_name["weak"].covered * by_name["weak"].base_rate
    assert "the other rules overstate" in by_name["weak"].doubt and not by_name["strong"].doubt
    assert "by chance" in rule_figures(by_name["weak"], model)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_seed_has_no_bearing_on_a_small_table(classes):
    table, labels = mixed_table(0, 150, classes)
    steps, weights = [{"rule": "size is high", "for": "b"}], np.linspace(0.5, 1.5, 150)
    first, second = (ABCN2Classifier(seed=seed).fit(table, labels, steps, weights).rules_ for seed in (0, 7))
    assert first == second and len(first) > 3


def test_the_loop_with_a_simulated_expert_helps_and_is_steady():
    sittings = [(cohorts, seed) for cohorts in list(simulated_expert.bundled())[2:] for seed in range(2)]
    runs = [simulated_expert.figures(*sitting, simulated_expert.argued(*sitting)) for sitting in sittings]
    means = pd.DataFrame(runs).mean()
    assert means["With two"] > means["AUC before"] and means["Conditions"] <= 18
    assert means["Churn"] <= means["Conditions"] / 10 and means["By seed"] == 0


def visits(seed):
    """A coin toss for each of 100 people, who each come eight times."""
    random = np.random.default_rng(seed)
    people = pd.DataFrame(random.normal(size=(100, 4)).round(2)).add_prefix("trait")
    table = people.assign(patient_id=range(100), dx=random.choice(["ill", "well"], 100)).loc[
        np.arange(800) // 8
    ]
    return table.assign(pulse=random.integers(50, 120, 800)).reset_index(drop=True)


@pytest.mark.parametrize("given_as", ["groups", "column", "index", "study"])
def test_people_are_the_evidence_and_not_their_rows(given_as, tmp_path):
    def learned(table):
        if given_as == "study":
            table.to_csv(tmp_path / "t.csv", index=False)
            (tmp_path / "s.yaml").write_text("data: t.csv\ntarget: dx\ngroup: patient_id\n")
            return Study.open(tmp_path / "s.yaml").model
        labels = table.pop("dx")
        if given_as == "column":
            with pytest.warns(AbmlWarning, match="`patient_id` names people"):
                return fit(table, labels)
        if given_as == "index":
            return fit(table.set_index("patient_id"), labels.to_numpy())
        return ABCN2Classifier().fit(table, labels, groups=table.pop("patient_id")).model_

    rules = [rule for seed in range(6) for rule in learned(visits(seed)).rules]
    assert len(rules) <= 6 and not any(rule.firm or abs(rule.weight) > 1.5 for rule in rules)


def test_a_row_counts_for_less_only_as_far_as_a_person_s_rows_agree():
    def counts(labels):
        cases = cases_of(pd.DataFrame({"x": range(4000)}))
        return Task(cases, labels, Outcomes(("a", "b")), groups=np.arange(4000) // 4).counts(np.arange(4000))

    tosses = np.random.default_rng(0).integers(2, size=4000)
    assert counts(tosses[:1000].repeat(4)) == pytest.approx(0.25)
    assert counts(tosses) == pytest.approx(1, abs=0.06)
    # Two pairs of twins agree in a third of their pairs beyond chance.
    assert counts(tosses[:2000].repeat(2)) == pytest.approx(1 / (1 + 3 / 3), abs=0.03)


def test_groups_of_the_wrong_length_are_refused():
    with pytest.raises(AbmlError, match=r"`groups` has the shape \(3,\), for 120 rows"):
        ABCN2Classifier().fit(*mixed_table(0), groups=[1, 2, 3])


def test_a_long_sitting_on_pads_leaves_a_page_of_rules(shared):
    model = Study.open(shared / "pads/argued.yaml").model
    assert len(model.rules) <= 16 and all(rule.weight for rule in model.rules)
    assert max(map(len, cut_offs(model).values())) <= 2
    assert all(statement.rules for statement in model.statements if statement.case)


def test_no_number_is_named_outside_the_file_of_constants():
    named = []
    for path in Path(abml.learn.__file__).parent.rglob("*.py"):
        assignments = (node for node in ast.parse(path.read_text()).body if isinstance(node, ast.Assign))
        values = (
            part.value for node in assignments for part in ast.walk(node) if isinstance(part, ast.Constant)
        )
        named += [path.name for value in values if isinstance(value, int | float)]
    assert set(named) == {"constants.py", "settings.py"}  # which has the ranges that a user may ask for


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("bits", "least"), [(5, 0.9), (6, 0.8)])
def test_many_rare_classes_get_a_few_rules_each(bits, least):
    table, labels = truth.many_classes(2**bits, 6000)
    fitted = ABCN2Classifier().fit(table[:3000], labels[:3000])
    assert fitted.score(table[3000:], labels[3000:]) > least
    assert truth.size(fitted) <= 1.5 * 2**bits * bits


def test_a_long_table_refutes_what_its_sample_showed_by_chance():
    table, labels = truth.rare_marker(1_000_000)
    assert fit(table, labels).used == {"marker", "c0", "c1", *(f"n{at}" for at in range(6))}


def test_a_risk_that_rises_and_falls_is_followed():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(2000, 8))).add_prefix("x")
    risk = expit(np.sin(2.5 * table.iloc[:, :3]).sum(axis=1))
    fitted = ABCN2Classifier().fit(table[:1000], random.random(1000) < risk[:1000])
    assert np.corrcoef(fitted.predict_proba(table[1000:])[:, 1], risk[1000:])[0, 1] > 0.8
