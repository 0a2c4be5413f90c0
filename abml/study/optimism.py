"""Why an evaluation's figures may be too good. Each cause is empty text where it does not apply."""

import numpy as np
import pandas as pd

from abml.data.attributes import match
from abml.data.cases import Cases
from abml.errors import listing
from abml.evaluate.folds import Folds
from abml.study.cohort import Cohort
from abml.study.state import State

_IMPROBABLE = 4  # a row whose values have a chance below cases ** -4
_STRAY_COPIES = 0.01  # a share too small to move a figure


def seen_by_the_expert(state: State, protocol: str, stage: str) -> str:
    """`state` has the whole history, and `stage` says how much of that the learner had."""
    if protocol != "folds" and stage == "before":
        return ""
    if protocol != "folds":
        # The loop shows no sealed case, so these were sealed too late.
        ids, sealed = state.task.cases.ids, state.cohort.sealed_ids
        seen = ((number, case) for number, step in enumerate(state.steps, 1) for case in step.cases_seen)
        late = dict.fromkeys(number for number, case in seen if case not in ids and match(case, sealed))
        return f"the expert saw sealed cases as counter-examples (step {listing(late)})" if late else ""
    if any(step.argued_case for step in state.steps):
        # This flatters even the learners that never read an argument.
        return "the expert saw the scored cases, and the argued ones, which tend to be the hardest, are not scored"
    if stage != "before" and any(step.shapes_rules for step in state.steps):
        return "the history was made with the scored cases in view"
    return ""


def people_on_both_sides(cohort: Cohort) -> str:
    """No id is quoted, since this reaches the report."""
    cause = f"“{cohort.header.group}” names people who have both sealed and learning cases"
    return f"{cause}; seal all of a person's rows or none, as abml init does" if cohort.straddling else ""


def copies_across_folds(folds: Folds, cases: Cases) -> str:
    frame = pd.DataFrame(dict(cases.columns))
    if frame.empty:
        return ""
    # Few attributes or common values make equal rows by chance, so only an improbable row counts.
    chances = [frame[name].map(frame[name].value_counts(normalize=True)).astype(float) for name in frame]
    improbable = sum(np.log(chance.fillna(1)) for chance in chances) < -_IMPROBABLE * np.log(len(frame))
    rows = pd.util.hash_pandas_object(frame, index=False)
    copies = (np.any([test & rows.isin(rows[~test]) for test in folds.tests], axis=0) & improbable).sum()
    if copies <= _STRAY_COPIES * folds.scored.sum():
        return ""
    return (
        f"{copies} scored cases equal a training case in every attribute; if they are the same patients, "
        "drop the copies or name the patients' column under `group`"
    )
