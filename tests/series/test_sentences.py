import pandas as pd
import pytest

from abml.data.new_cases import read_new_cases
from abml.data.table import Table
from abml.rules.condition import Comparison
from abml.series.attributes import MEANINGS
from abml.series.people import describe
from abml.series.sentences import sentence


def said(name, value, operator, limit, measured=True):
    cases = read_new_cases(Table.of(pd.DataFrame({name: [value]})), [describe(name)]).cases
    return sentence(Comparison(name, operator, float(limit)), cases, measured)


@pytest.mark.parametrize(
    ("finding", "words"),
    [
        (("template_slowshare", 0.002, ">", 0.001), ", 0.2% of the shaking is slower"),
        (("template_slowshare", 0.9, "<=", 0.95), ", 90% of the shaking is slower"),
        (("min_slowshare", 0.3, ">", 0.1), "In every spiral, at least 30% of"),
        (("max_percneg", 0.3, "<=", 0.4), "In every spiral, at most 30% of"),
        (("max_percneg", 0.01, ">", 0), "In at least one spiral, 1% of"),
        (("template_peak_height", 0.1, ">", 0), ", a tremor stands out"),
        (("template_peak_height", 0, "<=", 900), ", no tremor stands out"),
        (("template_peak_height", 800, "<=", 900), "relatively weak"),
        (("template_speed_trho", -0.5, ">", -0.8), "relatively high"),
        (("template_err", 0.02, ">", 0.01), "relatively far"),
        (("template_err", 0.3, "<=", 0.4), "(template_err is 0.3, below 0.4)."),
        (("template_err", 0.4, "<=", 0.4), "(template_err is 0.4, the threshold)."),
    ],
)
def test_a_sentence_claims_no_more_than_the_value_shows(finding, words):
    assert words in said(*finding)


@pytest.mark.parametrize("scope", ["template", "sum"])
def test_every_measure_has_a_sentence_either_way(scope):
    for measure in MEANINGS:
        for operator, limit in ((">", 0), ("<=", 2)):
            assert f" ({scope}_{measure} is 1, " in said(f"{scope}_{measure}", 1, operator, limit)


def test_an_attribute_that_was_not_measured_speaks_through_its_description():
    words = said("max_peak_freq", 6, ">", 5, measured=False)
    assert words.endswith("highest of the person's spirals is above 5 Hz (max_peak_freq is 6).")
