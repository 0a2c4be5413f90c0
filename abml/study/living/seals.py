"""Which cases of a changed table are sealed. No case, and no person, ever changes sides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abml.data.identity import respelled
from abml.data.table import Table
from abml.errors import AbmlError
from abml.study.cohort import second_table
from abml.study.file.header import Header
from abml.study.groups import group_names, person_marks, with_group
from abml.study.starting.sealing import choose_sealed
from abml.study.steps.update import Update
from abml.study.target import class_texts


@dataclass(frozen=True)
class Sides:
    """The cases before the change, under the ids that the new table has for them."""

    learning: pd.Index
    sealed: pd.Index  # none, where they have a table of their own
    updates: Sequence[Update]  # the earlier ones

    @property
    def share(self) -> float:
        """Of new cases, to be sealed: that with which the study began."""
        if self.updates:
            return self.updates[0].share
        return round(len(self.sealed) / (len(self.sealed) + len(self.learning)), 4)

    def sealed_in(self, table: Table, header: Header) -> pd.Index:
        """`table` holds all rows by id."""
        ids, header = table.frame.index, with_group(header, table)
        named = group_names(table, header)
        groups = pd.factorize(ids if named is None else named)[0]
        # A case that was removed and comes back has been seen, or kept unseen, all the same.
        was_sealed = ids.isin([*self.sealed, *respelled(self._all("removed_sealed"), ids)])
        was_learned = ids.isin([*self.learning, *respelled(self._all("removed"), ids)])
        sealed, learned = (np.isin(groups, groups[side]) for side in (was_sealed, was_learned))
        if marks := header.fingerprint:
            people = pd.Index(person_marks(table, header))
            sealed |= people.isin(marks.sealed.split()) & ~was_learned
            learned |= people.isin(marks.learned.split()) & ~was_sealed
        if (torn := sealed if second_table(header, ids) else sealed & learned).any():
            cause = (
                f"{ids[torn.argmax()]} would be among both the sealed cases and those that are learned from"
            )
            fix = "a case never changes sides, so correct or remove the rows that join the two"
            raise AbmlError(cause, fix, table.place(int(torn.argmax())))
        is_new, free = ~was_sealed & ~was_learned, np.flatnonzero(~sealed & ~learned)
        if len(free) and (owed := self._owed(is_new.sum(), (is_new & sealed).sum())) > 0:
            classes, seed = (
                class_texts(table, header).codes[free],
                header.settings.seed + len(self.updates) + 1,
            )
            whole, nobody = None if named is None else groups[free], np.zeros(len(free), dtype=bool)
            sealed[free] = choose_sealed(classes, min(owed / len(free), 1), seed, whole, nobody, least=0)
        return ids[sealed]

    def _owed(self, added: int, sealed: int) -> int:
        """Counted over all updates, or cases that come one at a time would never be sealed."""
        former = set(self._all("former_cases"))
        learned_since, sealed_since = (len(set(self._all(key)) - former) for key in ("added", "sealed"))
        return round(self.share * (added + learned_since + sealed_since)) - sealed - sealed_since

    def _all(self, key: str) -> list[str]:
        return [case for update in self.updates for case in getattr(update, key)]
