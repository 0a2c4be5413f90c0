"""A study that makes a points card, from the prompt to the report."""

import json

import pytest

from abml import Study


@pytest.fixture
def study(study):
    study.write_text(study.read_text().replace("history:\n", "settings: {points: 3}\nhistory:\n"))
    return study


def test_a_rule_with_no_place_is_reviewed_and_kept_off_the_card(refine, abml, study):
    result = refine("argue E61 for PMT", "sex = female", "exactly", "accept", "rules")
    assert "no place on the card" in result.after[2]
    assert "Left off the card" in result.last and "Probability of PMT" in result.last
    saved = json.loads(abml("learn", study, "--json").out)
    assert "sex" not in str(saved["rules"]) and "E61" not in str(saved)
    assert all(rule["points"] for rule in saved["rules"])


def test_the_card_heeds_a_forbidden_attribute_and_shows_in_notebook_and_report(abml, study):
    opened = Study.open(study)
    name = opened.model.rules[0].attributes[0]
    opened.record({"forbid": [name]})
    assert name not in opened.model.used and "Probability of EMT" in opened.model._repr_html_()
    assert abml("report", study, "--out", study.with_name("report.md")).code == 0
    assert "Probability of EMT" in study.with_name("report.md").read_text(encoding="utf-8")


def test_points_on_the_command_line_are_for_a_table(abml, study):
    table = study.with_name("tremor.csv")
    assert "Votes for ET" in abml("learn", table, "--target", "diagnosis", "--id", "id", "--points", 2).out
    assert "points: 2" in abml("learn", study, "--points", 2).err
