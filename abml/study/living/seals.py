"""Which cases of a changed table are sealed. No case ever changes sides."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.table import Table
from abml.errors import AbmlError, quietly
from abml.study.cohort import group_names, with_group
from abml.study.file.header import Header
from abml.study.starting.sealing import choose_sealed
from abml.study.steps.update import Update
from abml.study.target import class_texts


class Seals(NamedTuple):
    ids: pd.Index
    share: float  # of new cases


def seals_after(
    header: Header, table: Table, learning: pd.Index, sealed: pd.Index, updates: Sequence[Update]
) -> Seals:
    """`table` holds all rows by id; `learning` and `sealed` are the ids before the change."""
    ids = table.frame.index
    share = updates[0].share if updates else round(len(sealed) / (len(sealed) + len(learning)), 4)
    # A case that was removed and comes back has been seen, or kept unseen, all the same.
    was_sealed = ids.isin([*sealed, *(case for update in updates for case in update.removed_sealed)])
    was_learned = ids.isin([*learning, *(case for update in updates for case in update.removed)])
    with quietly():  # told when the cohort is read
        named = group_names(table, with_group(header, table))
    groups = pd.factorize(ids if named is None else named)[0]
    joins_sealed, joins_learning = (np.isin(groups, groups[side]) for side in (was_sealed, was_learned))
    if (torn := joins_sealed & joins_learning).any():
        cause = f"{ids[torn.argmax()]} would be among both the sealed cases and those that were learned from"
        fix = "a case never changes sides, so correct or remove the rows that join the two"
        raise AbmlError(cause, fix, table.place(int(torn.argmax())))
    is_new, free = ~was_sealed & ~was_learned, np.flatnonzero(~joins_sealed & ~joins_learning)
    # Counted over all updates, or cases that come one at a time would never be sealed.
    former = {case for update in updates for case in update.former_cases}
    added = is_new.sum() + len({case for update in updates for case in update.added + update.sealed} - former)
    paid = (is_new & joins_sealed).sum() + len(
        {case for update in updates for case in update.sealed} - former
    )
    owed = round(share * added) - paid
    if owed > 0 and len(free):
        classes, seed = class_texts(table, header).codes[free], header.settings.seed + len(updates) + 1
        whole = None if named is None else groups[free]
        nobody = np.zeros(len(free), dtype=bool)
        joins_sealed[free] = choose_sealed(classes, min(owed / len(free), 1), seed, whole, nobody, least=0)
    return Seals(ids[joins_sealed], share)
