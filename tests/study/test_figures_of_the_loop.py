"""The loop's figures mean what they mean elsewhere, and belong to the case beside them."""

import numpy as np
import pytest

from abml.study.evidence import history_points
from abml.views.blocks import spans
from abml.views.case import critical_view
from tests.evaluate.made_up import patients, study_of


def test_with_costs_every_accuracy_is_of_the_cheapest_answer(tmp_path):
    frame = patients(classes=("A", "B"))
    study = study_of(tmp_path, frame, 40, costs={"A": {"B": 1e6}})  # so the answer is always A
    is_a, (point,) = frame["diagnosis"] == "A", history_points(study)
    assert (point.learning.accuracy, point.sealed) == pytest.approx((is_a[:80].mean(), is_a[80:].mean()))
    assert study.change(0).score.misclassified == (~is_a[:80]).sum()
    critical = study.critical_cases()
    assert {(c.case, c.taken_for) for c in critical} == {(case, "A") for case in frame.index[:80][~is_a[:80]]}


def test_a_case_chosen_for_another_shows_its_own_error(tmp_path):
    components = {"X": ["A", "C"], "Y": ["B", "C"]}
    study = study_of(tmp_path, patients(80), components=components, settings={"method": "thesis"})
    snapshot, labels = study.at(), study.state.task.labels
    errors = dict(zip(study.cases.index, 1 - snapshot.held_out[np.arange(len(labels)), labels], strict=True))
    chosen = next(c for c in study.critical_cases() if abs(errors[c.case] - errors[c.problem]) > 0.1)
    assert (chosen.error, chosen.problem_error) == (errors[chosen.case], errors[chosen.problem])
    text = "".join(span.text for span in spans(critical_view([chosen])[1].items[0]))
    own, _, other = text.partition(f" {chosen.problem}")
    assert f"{errors[chosen.case]:.2f}" in own and f"{errors[chosen.problem]:.2f}" in other
