"""Why one case gets its answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.data.identity import find_case
from abml.data.table import Table
from abml.display import Displayed
from abml.errors import AbmlError, listing, located
from abml.progress import doing
from abml.rules.arithmetic import workings
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.grounds import UNDECIDED
from abml.rules.model import Model
from abml.rules.model_file import rule_as_json
from abml.rules.predictions import low_confidence, table_ids
from abml.rules.rule import rule_name
from abml.rules.unknowns import WhatIf, unknown_inputs, what_ifs


@dataclass(frozen=True, eq=False)
class Explanation(Displayed):
    model: Model
    name: str
    case: Cases  # this one alone
    min_confidence: float = 0.0
    no_grounds: str = ""  # why there are none for an answer

    @cached_property
    def truth(self) -> np.ndarray:
        return self.model.truth(self.case)[:, 0]

    @property
    def fired(self) -> np.ndarray:
        return self.truth == TRUE

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.model.probabilities(self.truth[:, None])[0]

    @property
    def answer(self) -> str:
        return UNDECIDED if self.why else self.model.classes[self.model.decide(self.probabilities[None])[0]]

    @property
    def why(self) -> str:
        """Why the answer is "undecided"; empty if it is not."""
        doubt = low_confidence(self.model, self.probabilities[None], self.min_confidence)[0]
        return self.no_grounds or doubt

    @property
    def unknown(self) -> list[str]:
        """The findings that the rules need and the case lacks."""
        return [attribute.name for attribute in unknown_inputs(self.model, self.case)]

    @cached_property
    def turns(self) -> list[WhatIf]:
        return what_ifs(self.model, self.case, self.min_confidence)

    def as_json(self) -> dict[str, Any]:
        model, rules = self.model, self.model.learned.rules
        scores = model.combiner.scores(rules, self.truth[: len(rules), None])[0].round(9).tolist()
        weighted = {
            "intercepts": dict(zip(model.outcomes.conclusions, model.combiner.intercepts, strict=True)),
            "scores": dict(zip(model.outcomes.conclusions, scores, strict=True)),
        }
        return {
            "case": self.name,
            "prediction": self.answer,
            "why": self.why,
            "probabilities": dict(zip(model.classes, self.probabilities.round(8).tolist(), strict=True)),
            "rules": [
                {"name": rule_name(position), **rule_as_json(model.rules[position])}
                for position in np.flatnonzero(self.fired).tolist()
            ],
            "open_rules": {
                rule_name(position): model.rules[position].if_unknown
                for position in np.flatnonzero(self.truth == UNKNOWN).tolist()
            },
            **(weighted if model.is_weighted else {}),
            "arithmetic": [working._asdict() for working in workings(model, self.truth)],
            "unknown": self.unknown,
            "could_change": [turn.as_json() for turn in self.turns],
            "remarks": list(model.remarks),
        }


@doing("Explaining")
def explain(
    model: Model,
    table: Table | pd.DataFrame,
    case: str,
    id_column: str | None = None,
    min_confidence: float = 0.0,
) -> Explanation:
    """`case` is an id as `predictions` gives it."""
    table = table if isinstance(table, Table) else Table.of(table)
    ids = table_ids(model, table, id_column).astype(str)
    with located(table.source):
        name = ids.unique()[find_case(case.strip(), ids.unique())]
    rows = np.flatnonzero(ids == name)
    if len(rows) > 1:
        places = listing(table.place(row).rpartition(", ")[2] for row in rows[:9].tolist())
        fix = "name a column of unique ids with --id"
        raise AbmlError(f"the id `{name}` is repeated ({places})", fix, table.source)
    # The whole table is typed, as for a prediction, so that both read a cell the same way.
    reading = model.read(table)
    return Explanation(model, name, reading.cases.take(rows), min_confidence, reading.why[rows[0]])
