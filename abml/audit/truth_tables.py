"""The ways in which conditions can hold together.

Formulas tie attributes into groups, each with a truth table. A group is enumerated in its raw values, so a
derived attribute always agrees with its sources, and what follows needs only the distinct truth patterns.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.data.formulas import Derivation, extended
from abml.rules.condition import TRUE, Condition, truth_of_each
from abml.rules.model import with_sources
from abml.rules.predictions import distinct_patterns
from abml.rules.supposing import every_choice, tied

MOST_ROWS = 8192
_FEW_VALUES = 12
_REAL_ROWS = 500
_QUANTILES = (0, 0.1, 0.25, 0.5, 0.75, 0.9, 1)


@dataclass(frozen=True, eq=False)
class TruthTable:
    """The conditions on one group of attributes. An option is one way in which they can turn out."""

    conditions: list[int]  # positions in the circuit's list
    truth: np.ndarray  # those conditions by options
    strain: np.ndarray  # for each option, how many unknown or unheard-of values it takes
    cells: dict[str, np.ndarray]  # raw values, in rows that are sorted by option
    starts: np.ndarray  # each option's first row, and then the end
    complete: bool  # no other pattern exists

    def options(self, true: np.ndarray, false: np.ndarray) -> np.ndarray:
        """Those in which these of the circuit's conditions hold, and those do not."""
        holds = self.truth == TRUE
        wanted, barred = holds[true[self.conditions]], holds[false[self.conditions]]
        return np.flatnonzero(wanted.all(axis=0) & ~barred.any(axis=0))

    def realise(self, options: np.ndarray, random: np.random.RandomState) -> dict[str, np.ndarray]:
        rows = random.randint(self.starts[options], self.starts[options + 1])
        return {name: column[rows] for name, column in self.cells.items()}


def truth_tables(
    conditions: Sequence[Condition],
    real: Cases,
    derivations: Sequence[Derivation],
    ordered: set[str],
    random: np.random.RandomState,
) -> list[TruthTable]:
    reads = dict.fromkeys(condition.attributes for condition in conditions)
    return [
        _truth_table(names, conditions, real, [d for d in derivations if d.name in names], ordered, random)
        for names in tied(with_sources(read, derivations) for read in reads)
    ]


def _truth_table(
    names: set[str],
    conditions: Sequence[Condition],
    real: Cases,
    derivations: list[Derivation],
    ordered: set[str],
    random: np.random.RandomState,
) -> TruthTable:
    own = [p for p, condition in enumerate(conditions) if names.issuperset(condition.attributes)]
    raw = sorted(names - {derivation.name for derivation in derivations})
    levels = [_levels(name, [conditions[p] for p in own], derivations, real) for name in raw]
    listed = math.prod(map(len, levels)) <= MOST_ROWS or len(raw) == 1
    columns = every_choice(levels) if listed else _sample(raw, levels, real, random)
    cells = dict(zip(raw, columns, strict=True))
    if names & ordered:  # two numbers may lie so close that the levels of one fit none of the other's
        some = random.permutation(len(real))[:_REAL_ROWS]
        cells = {name: np.append(column, real.columns[name][some]) for name, column in cells.items()}
    cases = extended(Cases(real.attributes, cells, pd.RangeIndex(len(cells[raw[0]]))), derivations)
    strain = np.isnan(np.array(list(cells.values()))).sum(axis=0)
    for derivation in derivations:
        if derivation.attribute.kind == "number":
            made, seen = cases.columns[derivation.name], real.columns[derivation.name]
            strain += (made < np.fmin.reduce(seen)) | (made > np.fmax.reduce(seen))
    truth, option_of = distinct_patterns(truth_of_each(([conditions[p]] for p in own), cases))
    least = np.full(truth.shape[1], strain.max())
    np.minimum.at(least, option_of, strain)
    rows = np.flatnonzero(strain == least[option_of])
    rows = rows[np.argsort(option_of[rows], kind="stable")]
    starts = np.searchsorted(option_of[rows], np.arange(len(least) + 1))
    # A formula can combine measurements in ways that a few values of each do not show.
    measured = any(len(_distinct(real, n)) > _FEW_VALUES and real.attributes[n].kind == "number" for n in raw)
    calculates = bool(derivations) or not all(conditions[p].thresholds_suffice for p in own)
    complete = listed and not (calculates and measured)
    kept = {name: column[rows] for name, column in cells.items()}
    return TruthTable(own, truth, least, kept, starts, complete)


def _distinct(real: Cases, name: str) -> np.ndarray:
    column = real.columns[name]
    return np.unique(column[~np.isnan(column)])


def _levels(name: str, conditions: list[Condition], derivations: list[Derivation], real: Cases) -> np.ndarray:
    """The values worth trying. Unknown is among them where it occurs, or is asked about."""
    attribute, formulas = real.attributes[name], [d for d in derivations if name in d.inputs]
    if attribute.kind == "number":
        own = [condition for condition in conditions if name in condition.attributes]
        constants = [c for formula in formulas for c in formula.constants]
        constants += [
            c for condition in own if not condition.thresholds_suffice for c in condition.thresholds
        ]
        thresholds = [edge for condition in own for edge in condition.thresholds_on(name)]
        levels = _numbers(_distinct(real, name), thresholds, constants)
    else:
        levels = np.arange(len(attribute.values), dtype=float)
    asked = any(condition.asks_for_gaps for condition in conditions)
    asked |= any(formula.tree.asks_for_gaps for formula in formulas)
    return np.append(levels, np.nan) if asked or np.isnan(real.columns[name]).any() else levels


def _numbers(seen: np.ndarray, thresholds: list[float], constants: list[float]) -> np.ndarray:
    """Values across the range, and one for each stretch between thresholds: an observed one, if there is any."""
    if not len(seen):
        seen = np.zeros(1)
    levels = list(seen if len(seen) <= _FEW_VALUES else np.quantile(seen, _QUANTILES, method="lower"))
    edges = sorted({*thresholds, *(c for c in constants if seen[0] <= c <= seen[-1])})
    whole = bool((seen == seen.round()).all())
    reach = 1.0 if whole else float(f"{(seen[-1] - seen[0]) / 10 or 1:.1g}")
    for low, high in zip([-np.inf, *edges], [*edges, np.inf], strict=True):
        inside = seen[(seen > low) & (seen < high)]
        if len(inside):
            levels.append(inside[len(inside) // 2])
            continue
        beyond = high - reach if low == -np.inf else low + reach
        made = (low + high) / 2 if np.isfinite([low, high]).all() else beyond
        made = float(round(made) if whole else f"{made:.12g}")
        if low < made < high and (made >= 0 or seen[0] < 0 or high < 0):
            levels.append(made)
    levels = [shortened(level, seen, edges) for level in levels] if len(seen) > _FEW_VALUES else levels
    return np.unique([*levels, *(edge for edge in edges if not whole or edge == round(edge))])


def shortened(number: float, seen: np.ndarray, edges: Sequence[float] = ()) -> float:
    """To three digits, unless that crosses a threshold or shows against the range of the sorted values seen."""
    short = float(f"{number:.3g}")
    same_side = all(np.sign(short - edge) == np.sign(number - edge) for edge in edges)
    return short if same_side and abs(short - number) < (seen[-1] - seen[0]) / 200 else number


def _sample(
    names: list[str], levels: list[np.ndarray], real: Cases, random: np.random.RandomState
) -> Iterator[np.ndarray]:
    """From real cases, changed a little or wholly: chance alone would never make thirty signs all absent."""
    rows, share = random.randint(len(real), size=MOST_ROWS), random.random_sample(MOST_ROWS) ** 2
    for name, values in zip(names, levels, strict=True):
        column = real.columns[name][rows]
        changed = random.random_sample(MOST_ROWS) < np.where(np.isnan(column), np.sqrt(share), share)
        yield np.where(changed, random.choice(values, MOST_ROWS), column)
