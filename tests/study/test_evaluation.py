import json

import joblib
import numpy as np
import pandas as pd
import pytest

from abml import AbmlError
from abml.evaluate.running import Runner
from abml.study.evaluation import RULES, evaluate
from abml.study.evidence import history_points, rule_evidence
from tests.evaluate.made_up import argument, patients, study_of


def shuffled(seed, count):
    frame = patients(count, seed)
    return frame.assign(diagnosis=np.random.default_rng(seed).permutation(["A", "B"] * (count // 2)))


def memorising(learning):
    """An expert who learns the cases in view by heart, argues from that, and relabels."""
    known = learning[learning["diagnosis"] == "A"]
    return [
        {"derive": "hunch", "as": f"any({', '.join(f'marker = {value}' for value in known['marker'])})"},
        {"argue": known.index[0], "because": ["hunch"]},
        {"argue": learning.index[learning["diagnosis"] == "B"][0], "because": ["hunch", "colour"]},
        {"relabel": known.index[1], "to": "B"},
    ]


@pytest.mark.parametrize("protocol", ["sealed", "thesis"])
def test_honest_figures_are_at_chance_on_shuffled_labels(tmp_path, protocol):
    figures = []
    for seed in range(8):
        frame = shuffled(seed, 160)
        study = study_of(tmp_path, frame, 100, history=memorising(frame[:60]))
        results = evaluate(
            study, protocol, folds=3 if protocol == "thesis" else None, baselines=False
        ).results
        assert [(r.stage, r.optimism) for r in results] == [("before", ""), ("derived", ""), ("after", "")]
        figures.append(
            [[r.scores.accuracy.value, r.scores.balanced_accuracy.value, r.scores.auc.value] for r in results]
        )
    assert np.abs(np.mean(figures, axis=0) - 0.5).max() < 0.06


def test_without_sealed_cases_the_flattered_figures_are_marked(tmp_path):
    frame = shuffled(0, 100)
    history = memorising(frame)
    found = evaluate(study_of(tmp_path, frame, history=history), baselines=False)
    assert found.protocol == "folds" and found.headline.scores.accuracy.value > 0.9
    assert all(result.optimism for result in found.results)
    assert set(frame.index) - set(found.cases.ids) == {history[1]["argue"], history[2]["argue"]}
    before, after = evaluate(study_of(tmp_path, frame, history=history[:1]), baselines=False).results
    assert after.optimism and not before.optimism and before.scores.auc.low < 0.5


def test_a_retracted_argument_still_keeps_its_case_unscored(tmp_path):
    frame = patients()
    found = evaluate(study_of(tmp_path, frame, history=[argument(frame), {"retract": 1}]), baselines=False)
    assert argument(frame)["argue"] not in found.cases.ids and found.headline.optimism


def test_a_case_sealed_after_the_expert_saw_it_is_reported(tmp_path):
    frame = patients()
    study = study_of(tmp_path, frame, 30, history=[argument(frame, counter_examples=[frame.index[-1]])])
    assert "step 1" in evaluate(study, baselines=False).headline.optimism


def test_no_learner_is_moved_by_sealed_labels_or_other_sealed_cases(tmp_path):
    frame = patients()
    changed = frame.copy()
    changed.iloc[-40:, changed.columns.get_loc("diagnosis")] = "C"
    changed.iloc[-20:, [0, 2]] *= 100
    first, second = (evaluate(study_of(tmp_path, f, 40, history=[argument(frame)])) for f in (frame, changed))
    assert len({result.learner for result in first.results}) == 10
    for one, other in zip(first.results, second.results, strict=True):
        assert one.scores.probabilities[:, :20] == pytest.approx(other.scores.probabilities[:, :20]), (
            one.learner
        )
        assert one.scores.auc.value > 0.7 or one.learner == "Class shares alone"


def test_the_headline_is_the_studys_own_model(tmp_path):
    frame = patients()
    exception = {"probe": {"colour": "red"}, "verdict": "wrong", "is": "C", "because": ["colour"]}
    history = [{"derive": "big", "as": "size > 5"}, argument(frame), exception]
    study = study_of(tmp_path, frame, 40, history=history, costs={"B": {"A": 9, "C": 9}})
    scores, sealed = evaluate(study, baselines=False).headline.scores, frame[-40:]
    assert scores.probabilities[0] == pytest.approx(study.model.predict_proba(sealed).to_numpy())
    assert scores.accuracy.value == pytest.approx((study.model.predict(sealed) == sealed["diagnosis"]).mean())
    assert history_points(study)[-1].sealed == pytest.approx(scores.accuracy.value)
    for evidence in rule_evidence(study, Runner()):
        covered = sealed[evidence.rule.covers(study.model.prepare(sealed))]
        right = ((covered["diagnosis"] == evidence.rule.conclusion) != evidence.rule.against).sum()
        assert evidence.sealed[:2] == (right, len(covered) - right)
        assert evidence.learning[:2] == (evidence.rule.right, evidence.rule.wrong)


def test_relabelling_cannot_raise_the_score(tmp_path):
    frame = patients(60)
    history = [{"relabel": case, "to": "A"} for case in frame.index[frame["diagnosis"] != "A"]]
    found = evaluate(study_of(tmp_path, frame, history=history), baselines=False)
    assert found.headline.scores.accuracy.value == pytest.approx((frame["diagnosis"] == "A").mean())


def test_the_thesis_protocol_tests_each_sealed_case_once(tmp_path):
    plan = evaluate(study_of(tmp_path, patients(), 40), "thesis", baselines=False).folds
    assert [test.sum() for test in plan.tests] == [4] * 10
    assert np.sum(plan.tests, axis=0).tolist() == [0] * 80 + [1] * 40


def test_groups_stay_together_and_undeclared_ones_are_noticed(tmp_path):
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.normal(size=(40, 14)).round(3)).add_prefix("x")
    people = people.assign(diagnosis=["A", "B"] * 20, person=range(40))
    visits = people.loc[people.index.repeat(4)].set_axis(pd.RangeIndex(160, name="id"))
    found = evaluate(study_of(tmp_path, visits, group="person"), repeats=1, baselines=False)
    assert found.headline.scores.auc.low < 0.5
    for test in found.folds.tests:
        assert not set(visits["person"][test]) & set(visits["person"][~test])
    ungrouped = evaluate(study_of(tmp_path, visits.drop(columns="person")), repeats=1, baselines=False)
    assert "group" in ungrouped.headline.optimism


@pytest.mark.parametrize("protocol", ["sealed", "thesis"])
def test_a_class_that_only_sealed_cases_have_counts_as_wrong(tmp_path, protocol):
    frame = patients()
    frame.loc[frame.index[-3:], "diagnosis"] = "D"
    found = evaluate(study_of(tmp_path, frame, 30, costs={"A": {"B": 2}}), protocol, baselines=False)
    assert found.headline.scores.by_class[3][:2] == ("D", 3)
    assert found.headline.scores.by_class[3].sensitivity.value == 0
    json.dumps(found.as_json(), allow_nan=False)


def test_a_planted_rule_reappears(tmp_path):
    evidence = rule_evidence(study_of(tmp_path, patients(300)), Runner())
    strongest = max(evidence, key=lambda found: found.rule.weight)
    assert strongest.resamples == 50 and strongest.reappears > 35 and strongest.sealed is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "thesis"}, "no sealed cases"),
        ({"protocol": "fold"}, "folds"),
        ({"min_confidence": 80}, "0 to 1"),
    ],
)
def test_mistakes_are_named(tmp_path, options, message):
    with pytest.raises(AbmlError, match=message):
        evaluate(study_of(tmp_path, patients()), **options)


def test_a_dask_cluster_takes_the_folds(tmp_path):
    distributed = pytest.importorskip("distributed")
    frame = patients()
    study = study_of(tmp_path, frame, history=[argument(frame)])

    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(processes=True, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        with joblib.parallel_config(backend="dask"):
            spread = evaluate(study, repeats=1, baselines=False)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert spread.headline.learner == RULES
    assert spread.as_json() == evaluate(study, repeats=1, baselines=False).as_json()
