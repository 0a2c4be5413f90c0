import numpy as np
import pandas as pd
import pytest

from abml.errors import AbmlError
from abml.rules.model_file import load_model, save_model
from abml.series.health import healthy_class_of
from abml.series.people import spiral_features
from abml.series.screening import entropy_cuts, learn_screening
from benchmarks.spirals import (
    abcn2,
    cross_validate,
    public_manifest,
    recordings_of,
    rescaled,
    screening,
    without_added,
)


def cohort(classes, seed, size=150):
    """Simulated attributes: `err` tells tremor from none, and the frequency tells the kinds apart."""
    random = np.random.RandomState(seed)
    kind = np.arange(size) % len(classes)
    measured = {
        "template_err": random.normal(5 * (kind > 0)),
        "mean_peak_freq": np.where(kind > 0, random.normal(4 * kind, 0.7), random.uniform(2, 14, size)),
        "max_percneg": random.normal(size=size),
    }
    return pd.DataFrame(measured), pd.Series(np.array(classes)[kind], name="diagnosis")


def test_a_cut_must_pay_for_itself():
    # A clean split of n cases gains n bits, and costs log2(n - 1) + log2(7) - 2: enough for 4 cases.
    assert entropy_cuts(np.array([1, 2, 8, 9, np.nan]), np.array([0, 0, 1, 1, 0])) == [5]
    assert entropy_cuts(np.arange(40.0), np.arange(40) % 2) == []
    assert entropy_cuts(np.arange(90.0), np.arange(90) // 30 == 1) == [29, 59]


@pytest.mark.parametrize(
    "classes", [["control", "PD"], ["healthy", "PT", "ET"], ["none", "tremor", "b", "c"]]
)
def test_it_is_an_ordinary_model_that_tells_the_classes_apart(classes, tmp_path):
    save_model(learn_screening(*cohort(classes, 0)), tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    new, truth = cohort(classes, 1)
    answers = model.predict(new)
    assert (answers == truth).mean() > 0.93
    assert all(len(rule.conditions) == 1 and rule.weight > 0 for rule in model.rules)
    assert "max_percneg" not in model.attributes
    assert ((answers == classes[0]) == (model.predict_proba(new)[classes[0]] > 0.5)).all()
    assert healthy_class_of(model) == classes[0]


def test_healthy_and_ill_weigh_the_same_however_few_the_healthy_are():
    # Four in five of each side lie on their own side of the cut.
    values = np.repeat([0.0, 1, 0, 1], [80, 20, 70, 280])
    labels = pd.Series(np.repeat(["control", "PD"], [100, 350]))
    model = learn_screening(pd.DataFrame({"template_err": values}), labels)
    chances = model.predict_proba(pd.DataFrame({"template_err": [0, 1]}))["PD"]
    assert chances.tolist() == pytest.approx([0.2, 0.8], abs=0.02)


def test_a_missing_spiral_speaks_for_neither_side():
    measured, labels = cohort(["control", "PD"], 0)
    model = learn_screening(measured[["template_err"]], labels)
    chances = model.predict_proba(pd.DataFrame({"template_err": [0, np.nan, 5]}))["PD"]
    assert chances.tolist() == pytest.approx([0, 0.5, 1], abs=0.12)


@pytest.mark.parametrize("classes", [["healthy", "PT", "ET"], ["healthy", "a", "b", "c"]])
@pytest.mark.parametrize("seed", range(3))
def test_a_person_without_a_spiral_fires_no_rule_and_stays_at_even_odds(classes, seed):
    measured, labels = cohort(classes, seed)
    measured["mean_err"] = measured["template_err"]
    model, nobody = learn_screening(measured, labels), measured[:1] * np.nan
    assert all(rule.covered for rule in model.rules)
    assert not model.fired(model.prepare(nobody)).any()
    chances = model.predict_proba(nobody).iloc[0]
    assert chances["healthy"] == pytest.approx(0.5, abs=0.01)
    assert model.predict(nobody).item() == "undecided"


def test_noise_gives_no_rules_and_says_so():
    measured, labels = cohort(["control", "PD"], 0)
    model = learn_screening(measured[["max_percneg"]], labels)
    assert not model.rules
    assert "No attribute" in model.remarks[-1]


def test_the_healthy_class_is_asked_for_and_then_remembered():
    with pytest.raises(AbmlError, match="--healthy"):
        learn_screening(*cohort(["b", "a"], 0))
    assert healthy_class_of(learn_screening(*cohort(["b", "a"], 0), "B")) == "b"


@pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")
def test_the_public_spirals(shared):
    features = spiral_features(public_manifest(shared))
    assert features.measured.notna().any(axis=1).sum() == 76
    assert features.groups[features.groups.duplicated(keep=False)].index.tolist() == [
        "H_P000-0024",
        "H_P000-0025",
    ]
    in_tablet_units = features.measured[[name for name in features.measured if not name.endswith("_rel")]]
    for learner, least in ((screening, 0.85), (abcn2, 0.8)):  # with 15 controls, rules lean to the ill
        auc, balanced = cross_validate(learner, in_tablet_units, features, repeats=3)
        assert auc >= 0.95
        assert balanced >= least
    moved = rescaled(recordings_of(public_manifest(shared))).portable().measured
    assert cross_validate(screening, without_added(moved), features)[0] >= 0.95
