import itertools
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from abml.data.attributes import Attribute
from abml.data.columns import infer_cases
from abml.data.formulas import Derivation
from abml.data.table import Table
from abml.learn.task import Task
from abml.rules.combine import Combiner, Outcomes
from abml.rules.model import Model, needed_parts
from abml.rules.rule import Rule
from abml.study.cohort import Cohort
from abml.study.file.header import Header
from abml.study.snapshot import Snapshot
from abml.study.state import State
from benchmarks.discovery import study_of
from tests.made import parse_rule

ARGUED = """history:
- {forbid: [slow, spiral, drug, age], for: EMT}
- {forbid: [slow, spiral, drug, age], for: PMT}
- {argue: P3, for: EMT, because: [spiral]}
- {argue: P35, for: PMT, because: [slow]}
"""


@pytest.fixture
def rule_base():
    """Rules as written, each with its weight, so that a test does not depend on the learner."""

    def make(table, rules, derived=None, impossible=(), intercepts=(0.0, -1.0)):
        cases, derivations = infer_cases(Table.of(table.drop(columns="diagnosis"))), []
        for name, formula in (derived or {}).items():
            derivations.append(Derivation.parse(Attribute(name), formula, cases.attributes))
            cases = derivations[-1].extend(cases)
        outcomes = Outcomes(("no", "yes"))
        parsed = [(parse_rule(text, cases.attributes), weight) for text, weight in rules.items()]
        weighted = tuple(Rule(rule.conditions, rule.conclusion, 0.8, weight) for rule, weight in parsed)
        model = Model(weighted, Combiner(outcomes, intercepts), *needed_parts(weighted, cases, derivations))
        task = Task(cases, (table["diagnosis"] == "yes").to_numpy().astype(int), outcomes)
        header = Header(data=Path(), target="diagnosis", impossible=tuple((text,) for text in impossible))
        cohort = Cohort(header, task, None, Table.of(table), Table.of(table.head(0)))
        return Snapshot(
            State(cohort, replace(task, derivations=tuple(derivations))), SimpleNamespace(model=model)
        )

    return make


@pytest.fixture
def clinic(tmp_path):
    """Slowness means PT and an essential spiral ET; both mean MT. Nobody slow takes the drug.

    The first four steps fix the model at those two rules, whatever the learner would prefer.
    """

    def make(header="", steps=""):
        rows = [
            (slow, spiral, drug, age, "MT" if slow == spiral == "yes" else "PT" if slow == "yes" else "ET")
            for slow, spiral, drug, age in itertools.product(*[("no", "yes")] * 3, range(50, 80, 2))
            if "yes" in (slow, spiral) and "no" in (slow, drug)
        ]
        table = pd.DataFrame(rows, columns=["slow", "spiral", "drug", "age", "diagnosis"])
        table.insert(0, "id", [f"P{number}" for number in range(1, len(table) + 1)])
        start = "id: id\ncomponents: {EMT: [ET, MT], PMT: [PT, MT]}\n"
        return study_of(table, tmp_path, more=start + header + ARGUED + steps)

    return make
