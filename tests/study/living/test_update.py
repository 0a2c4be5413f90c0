import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from abml import AbmlError, Study
from abml.data.table import Table
from abml.refine.session import Session
from abml.study.file.rows import changed_place, row_marks
from abml.study.living.updating import plan_update
from examples.tremor.simulate import simulate

pytestmark = pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")


def sides(study):
    return set(study.cases.index), set(study.cohort.sealed_ids)


def argue_age(study):
    case = study.cases.query("diagnosis == 'PT' and age > 60").index[0]
    study.record({"argue": case, "because": "age > 60", "by": "first", "note": "Old."})
    return case


@pytest.mark.parametrize("seed", range(5))
def test_a_mark_finds_the_one_cell_that_changed(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(40, 30)).round(2)).rename(columns=str)
    changed, places = frame.copy(), random.integers(30, size=40)
    for row, place in enumerate(places):
        changed.iloc[row, place] = np.nan if row % 2 else 9
    before, after = (row_marks(Table(one), list(frame)).values() for one in (frame, changed))
    assert [changed_place(*pair, 30) for pair in zip(before, after, strict=True)] == places.tolist()
    assert row_marks(Table(frame.astype(str)), list(frame)) == row_marks(Table(frame), list(frame))


@pytest.mark.parametrize("in_place", [True, False])
def test_cases_are_added_removed_and_corrected(abml, clinic, tmp_path, in_place):
    made = clinic()
    (learning, sealed), table, model = sides(made.study), made.everyone, made.study.model
    first, second, gone = made.study.cases.index[:3]
    old_age = table.at[first, "age"]
    table.at[first, "age"], table.at[second, "sex"] = 91, "other"
    table = table.drop([gone, min(sealed)]).sample(frac=1, random_state=0)
    named = [] if in_place else [made.save(table, tmp_path / "later.csv")]
    if in_place:
        made.save(table)
        assert "abml update" in abml("learn", made.path).err
    result = abml("update", made.path, *named, "--yes")
    was = "" if in_place else f"was {old_age:g}, and "
    assert f"{first}: age {was}is now 91" in result.out and "New values of sex: other" in result.out
    study = Study.open(made.path)
    now_learning, now_sealed = sides(study)
    assert now_learning > learning - {gone} and now_sealed > sealed - {min(sealed)}
    assert (len(now_sealed - sealed), len(now_learning - learning)) == (8, 26)
    assert study.cases.at[first, "age"] == 91 and study.steps[-1].former_cases == (gone, min(sealed))
    if not in_place:
        added = table.loc[sorted(now_learning - learning)]
        assert f"right on {(model.predict(added) == added.diagnosis).sum()} of the 26" in result.out
    assert "# relative to this file" in made.path.read_text()
    assert (
        "nothing to update" in abml("update", made.path, "--yes").out
        and len(Study.open(made.path).steps) == 1
    )
    assert abml("replay", made.path).code == 0


def test_nothing_is_shown_of_a_sealed_case(abml, clinic):
    made = clinic()
    table = made.everyone[:81]
    table.loc[made.study.cohort.sealed_ids, "age"] = 7777
    made.save(table)
    result = abml("update", made.path, "--yes")
    assert result.code == 0 and "7777" not in result.out + made.path.read_text()


def test_cases_that_come_one_at_a_time_are_sealed_in_the_same_share_and_never_change_sides(clinic):
    made = clinic()
    learning, sealed = sides(made.study)
    for table in (
        made.everyone[:80].drop([min(learning), min(sealed)]),
        *(made.everyone[:n] for n in range(81, 89)),
    ):
        made.save(table)
        plan_update(made.path).record()
    now_learning, now_sealed = sides(Study.open(made.path))
    assert now_learning > learning and now_sealed > sealed and len(now_sealed - sealed) == 2


def test_a_new_visit_goes_where_its_patient_is(clinic):
    visits = simulate(5).assign(patient=[f"p{n % 50}" if n < 100 else f"q{n // 2}" for n in range(114)])
    made = clinic("--group", "patient", patients=visits)
    made.save(visits)
    plan_update(made.path).record()
    is_sealed = pd.Series(visits.index.isin(Study.open(made.path).cohort.sealed_ids), visits.index)
    assert is_sealed.groupby(visits.patient).nunique().max() == 1 and is_sealed[80:].any()
    visits.loc[is_sealed.idxmax(), "patient"] = visits.patient[is_sealed.idxmin()]
    made.save(visits)
    with pytest.raises(AbmlError, match="never changes sides"):
        plan_update(made.path)


def test_a_step_that_no_longer_holds_is_kept_and_offered_first(abml, clinic):
    made = clinic()
    case = argue_age(made.study)
    gone = made.study.cases.query("diagnosis == 'ET'").index[0]
    made.study.record({"argue": gone, "because": "sex", "note": f"As {gone} shows."})
    made.study.record({"trend": "age", "for": "PMT"})
    history = made.path.read_text().partition("\nhistory:")[2]
    made.everyone.at[case, "age"] = 40
    made.save(made.everyone.drop(gone))
    told = json.loads(abml("update", made.path, "--yes", "--json").out)["set_aside"]
    assert [(entry["step"], "age = 40" in entry["why"]) for entry in told] == [(1, True), (2, False)]
    assert history in made.path.read_text()
    study = Study.open(made.path)
    assert not study.state.task.arguments and study.state.task.banned
    assert gone not in study.cohort.privacy.masked(f"As {gone} shows.")
    assert abml("evaluate", made.path, "--protocol", "folds", "--no-baselines").code == 0
    session = Session(study, "second")
    assert session.turn.case == case and "step 1" in session.turn.why
    session.give("sex")
    session.accept()
    session.retract(2)
    assert not Study.open(made.path).state.aside and len(Study.open(made.path).state.task.arguments) == 1
    with pytest.raises(AbmlError, match="cannot be undone"):
        session.retract(4)


def test_a_step_comes_back_with_the_value_that_it_rested_on(clinic):
    made = clinic()
    case, table = argue_age(made.study), made.everyone[:80]
    for frame, aside in ((table.assign(age=table.age.mask(table.index == case, 40)), [1]), (table, [])):
        made.save(frame)
        plan_update(made.path).record()
        assert list(Study.open(made.path).state.aside) == aside


def test_without_ids_rows_may_be_added_and_corrected_but_not_moved(abml, clinic):
    made = clinic(with_ids=False)
    case, text = made.study.cases.index[3], made.path.read_text()
    for moved in (made.everyone[::-1], made.everyone.drop(made.everyone.index[70])):
        made.save(moved)
        refused = abml("update", made.path, "--yes")
        assert refused.code == 2 and "no `id`" in refused.err and made.path.read_text() == text
    made.everyone.iloc[int(case) - 1, made.everyone.columns.get_loc("age")] = 91
    made.save(made.everyone)
    assert f"{case}: age is now 91" in abml("update", made.path, "--yes").out
    assert sum(map(len, sides(Study.open(made.path)))) == 114


def test_a_study_without_marks_of_its_rows_is_updated_where_its_cases_can_be_told(abml, clinic, tmp_path):
    made = clinic()
    learning, _ = sides(made.study)
    made.path.write_text(re.sub(r'  rows: "[^"]*"\n', "", made.path.read_text()))
    made.everyone.at[min(learning), "age"] = 91
    made.save(made.everyone.drop(max(learning)))
    assert "put the old table back" in abml("update", made.path, "--yes").err
    made.save(made.everyone)
    assert "some cells of age" in abml("update", made.path, "--yes").out
    assert sides(Study.open(made.path))[0] > learning and "rows:" in made.path.read_text()


def test_an_update_that_is_declined_or_cut_short_changes_nothing(abml, clinic, monkeypatch):
    made = clinic()
    made.save(made.everyone)
    text, pending = made.path.read_bytes(), plan_update(made.path)
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdin.readline", lambda: "no\n")
        assert abml("update", made.path).code == 1

    def cut_short(*_):
        raise KeyboardInterrupt

    for call in ("fsync", "replace"):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(os, call, cut_short)
            pending.record()
        assert made.path.read_bytes() == text and not list(made.path.parent.glob(".*.tmp"))
    made.path.write_bytes(text + b"  - note: meanwhile\n")
    with pytest.raises(AbmlError, match="changed meanwhile"):
        pending.record()


def test_init_says_when_too_few_are_sealed(clinic, abml, tmp_path):
    assert re.search(r"Too few cases are sealed .* MT \(\d\).*--holdout 0", clinic().made.out)
    simulate(1, dict.fromkeys(["ET", "PT", "MT"], 100)).to_csv(tmp_path / "many.csv")
    assert (
        "Too few"
        not in abml("init", tmp_path / "many.csv", "--target", "diagnosis", "--out", tmp_path / "m.yaml").out
    )


def test_a_lost_column_sets_its_attribute_aside_and_the_report_is_still_written(abml, clinic, tmp_path):
    made = clinic()
    made.study.record(
        {"derive": "onset", "as": "age - tremor_duration", "suggested": True, "description": "Onset"}
    )
    made.study.record({"derive": "old", "as": "age > 60"})
    made.study.record({"derive": "older", "as": "old and age > 70", "description": "Very old"})
    made.study.record({"derive": "old", "as": "age > 65", "description": "Old"}, in_place_of=2)
    made.save(made.everyone.drop(columns="tremor_duration"))
    assert "no column `tremor_duration`" in abml("update", made.path, "--yes").err
    made.path.write_text(re.sub(r"\n  tremor_duration: \{.*", "", made.path.read_text()))
    assert "Columns lost: tremor_duration" in abml("update", made.path, "--yes").out
    assert abml("report", made.path, "--out", tmp_path / "report.md").code == 0
    assert "(set aside) derive onset" in (tmp_path / "report.md").read_text().replace("\\", "")


def test_ids_that_lose_their_zeros_are_the_same_cases_and_so_is_a_row_under_a_corrected_id(clinic, tmp_path):
    table = simulate(5).set_axis(pd.Index([f"{n:03}" for n in range(1, 115)], name="id"))
    made = clinic(patients=table)
    learning, sealed = ({case.lstrip("0") for case in side} for side in sides(made.study))
    renaming = {min(learning): "L", min(sealed): "S"}
    later = made.save(
        table[:80].rename(index=lambda case: case.lstrip("0")).rename(index=renaming), tmp_path / "b.csv"
    )
    plan_update(made.path, later).record()
    assert sides(Study.open(made.path)) == tuple(
        {renaming.get(c, c) for c in side} for side in (learning, sealed)
    )


def test_a_person_who_left_and_comes_back_keeps_their_side(clinic):
    visits = simulate(5).assign(patient=[f"p{n % 40}" for n in range(114)])
    made = clinic("--group", "patient", patients=visits)
    person = visits.patient[made.study.cohort.sealed_ids[0]]
    first = visits[:80]
    for table in (first[first.patient != person], visits.drop(first.index[first.patient == person])):
        made.save(table)
        plan_update(made.path).record()
    assert set(table.index[table.patient == person]) < sides(Study.open(made.path))[1]


def test_no_case_crosses_to_or_from_a_table_of_sealed_cases(tmp_path):
    table, path = simulate(5), tmp_path / "study.yaml"

    def save(learning, sealed):
        table.iloc[learning].to_csv(tmp_path / "t.csv")
        table.iloc[sealed].to_csv(tmp_path / "h.csv")

    save([*range(60)], [*range(60, 80)])
    path.write_text("data: t.csv\nid: id\ntarget: diagnosis\nholdout: h.csv\n")
    Study.open(path).record({"note": "A first step brings the fingerprint."})
    save([*range(61)], [*range(61, 80)])
    with pytest.raises(AbmlError, match="E61 would be among both"):
        plan_update(path)
    save([*range(1, 60), 90], [*range(60, 80)])
    plan_update(path).record()
    save([*range(1, 60), 90], [0, *range(60, 80)])
    with pytest.raises(AbmlError, match="E1 has been learned from"):
        Study.open(path)


def test_a_corrected_class_sets_aside_what_rested_on_the_old_one(clinic):
    made = clinic()
    case, other = argue_age(made.study), made.study.cases.query("diagnosis == 'ET'").index[0]
    made.study.record({"relabel": other, "to": "MT"})
    made.everyone.loc[[case, other], "diagnosis"] = ["ET", "PT"]
    made.save(made.everyone[:80])
    plan_update(made.path).record()
    study = Study.open(made.path)
    assert list(study.state.aside) == [1, 2] and study.cases.at[other, "diagnosis"] == "PT"
    study.record({"relabel": other, "to": "MT"})
    assert Study.open(made.path).cases.at[other, "diagnosis"] == "MT"


@pytest.mark.parametrize("folder", ["1", "1-cells"])
@pytest.mark.parametrize("name", ["patients.csv", "later.csv"])
def test_a_released_study_takes_a_new_case_and_keeps_every_step(tmp_path, folder, name):
    shutil.copytree(Path(__file__).parents[2] / "formats" / folder, tmp_path, dirs_exist_ok=True)
    path, lines = tmp_path / "study.yaml", (tmp_path / "patients.csv").read_text().splitlines()
    before = Study.open(path)
    assert not plan_update(path).is_needed
    (tmp_path / name).write_text("\n".join([*lines, "P999," + lines[1].partition(",")[2], ""]))
    plan_update(path, tmp_path / name).record()
    after = Study.open(path)
    assert after.steps[:-1] == before.steps and not after.state.aside
    assert set.union(*sides(after)) == set.union(*sides(before)) | {"P999"}
