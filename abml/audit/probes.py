"""A small set of imagined patients in which every condition decides the answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from abml.audit.circuit import Circuit, Target
from abml.audit.gaps import Gap, Gaps, spread_over
from abml.data.cases import Cases
from abml.rules.model import with_sources
from abml.rules.wording import rule_name
from abml.study.judgement import imagined

OTHER_FINDINGS = 8  # beside those that the rules read; more would be too much to judge
MOST_VISITS = 3  # probes in which a rule fires, before its remaining gaps are left alone
_GAPS_NAMED = 3


@dataclass(frozen=True)
class Probe:
    findings: Mapping[str, str]  # raw attributes; the others are unknown
    derived: Mapping[str, str]  # those that the rules read
    answer: str
    probability: float
    fired: tuple[int, ...]  # positions in the model's rules
    tests: tuple[Target, ...]
    gaps: tuple[Gap, ...]  # what no real case has shown
    distance: float  # to the nearest real case, from 0 to 1
    nearest: str

    def right(self) -> dict[str, Any]:
        """The step to record if the answer is right."""
        return {"probe": dict(self.findings), "verdict": "right", "is": self.answer}

    def wrong(self, label: str, because: Sequence[str]) -> dict[str, Any]:
        """The step to record if it should be `label`. Its reasons become an exception."""
        return {"probe": dict(self.findings), "verdict": "wrong", "is": label, "because": because}

    def impossible(self, because: Sequence[str] = ()) -> dict[str, Any]:
        """The step to record if nobody could be like this. With reasons, no later probe has them together."""
        return {"probe": dict(self.findings), "verdict": "impossible", "because": because}


@dataclass(frozen=True)
class Untested:
    target: Target
    occurs: bool  # whether a possible patient was found for whom the conditions are as the target needs
    certain: bool  # every possibility was tried

    def __str__(self) -> str:
        name, failing = rule_name(self.target.rule), self.target.failing
        nobody = "no possible patient" if self.certain else "no patient that the search found"
        if failing is None:
            return f"All of {name}: it {'changes the answer' if self.occurs else 'fires'} for {nobody}."
        effect = "dropping it changes the answer" if self.occurs else "it is the only one to fail"
        return f"In {name}, {failing}: {effect} for {nobody}."


class Prober:
    """Chooses the probes. What the judged ones already test is not asked again."""

    def __init__(self, circuit: Circuit, other_findings: int = OTHER_FINDINGS) -> None:
        self.circuit, self.base, self._others = circuit, circuit.base, other_findings
        self._gaps, self._fixed = Gaps(self.base), [name for block in circuit.blocks for name in block.cells]
        self._chosen: list[dict[str, float]] = []
        self.untested: list[Untested] = []
        judgements, model = self.base.judgements, self.base.model
        self._asked = [judgement.cells for judgement in judgements]
        # Ruling out a combination says nothing of the probe's other findings, so their gaps stay open.
        self._gaps.close(self._cases([j.cells for j in judgements if j.label or not j.because]))
        judged = self._cases([judgement.cells for judgement in judgements if judgement.label])
        self._visits = model.fired(
            self._cases([j.cells for j in judgements if j.label or not j.because])
        ).sum(axis=1)
        self._cover(circuit.tested_by(judged).sum(axis=1) == 0)
        self._explore()
        self.probes = sorted(self._described(), key=lambda probe: -probe.distance)

    def _cover(self, wanted: np.ndarray) -> None:
        """Greedily: the candidate that meets most of the remaining targets, then the plainest, then the newest."""
        circuit, found = self.circuit, [np.empty((len(self.circuit.blocks), 0), dtype=int)]
        searches = {row: circuit.reaching(circuit.targets[row]) for row in np.flatnonzero(wanted).tolist()}
        choices = np.hstack(found + [search.choices for search in searches.values()])
        rows, strain = circuit.realise(choices), circuit.strain(choices)
        pool = self._cases(rows)
        meets, novelty = circuit.tested_by(pool), self._novelty(pool)
        while (meets[wanted]).any():
            counts = meets[wanted].sum(axis=0)
            # An unknown value is no test of what the expert knows, so it is used only where nothing else serves.
            useful = np.flatnonzero((counts > 0) & (strain == strain[counts > 0].min()))
            tied = useful[counts[useful] == counts[useful].max()]
            best = tied[(self._gaps.gain(pool.take(tied)) + novelty[tied]).argmax()]
            if self._keep(self._gaps.filled(rows[best], self._fixed, self._others)):
                wanted = wanted & ~meets[:, best]
            meets[:, best] = False
        for row in np.flatnonzero(wanted).tolist():
            occurs = circuit.reaching(circuit.targets[row], deciding=False)
            happens, search = bool(occurs.choices.shape[1]), searches[row]
            certain = search.certain and not search.choices.shape[1] if happens else occurs.certain
            self.untested.append(Untested(circuit.targets[row], happens, certain))

    def _explore(self) -> None:
        """Further probes for rules that have fired in few, while findings remain that no case has with them."""
        for position, rule in enumerate(self.base.model.rules):
            while self._visits[position] < MOST_VISITS and not rule.exception:
                choices = self.circuit.reaching(Target(position), deciding=False).choices
                strain = self.circuit.strain(choices)
                rows = self.circuit.realise(choices[:, strain == strain[:1].sum()])
                if not rows:
                    break
                pool = self._cases(rows)
                best = rows[(self._gaps.gain(pool) + self._novelty(pool)).argmax()]
                cells = self._gaps.filled(best, self._fixed, self._others)
                if not (self._gaps.gain(self._cases([cells]))[0] and self._keep(cells)):
                    break

    def _keep(self, cells: dict[str, float]) -> bool:
        if not cells or cells in self._asked:
            return False
        case = self._cases([cells])
        self._gaps.close(case)
        self._visits += self.base.model.fired(case)[:, 0]
        self._asked.append(cells)
        self._chosen.append(cells)
        return True

    def _cases(self, rows: Sequence[Mapping[str, float]]) -> Cases:
        return imagined(rows, self.base.cases.attributes, self.base.derivations)

    def _novelty(self, pool: Cases) -> np.ndarray:
        return distances(pool, spread_over(self.base.cases, 300), self._fixed).min(axis=1)

    def _described(self) -> Iterator[Probe]:
        base, model, cases = self.base, self.base.model, self._cases(self._chosen)
        fired, meets = model.fired(cases), self.circuit.tested_by(cases)
        probabilities = model.probabilities(fired)
        read = with_sources((c.attribute for rule in model.rules for c in rule.conditions), base.derivations)
        for row, (cells, answer) in enumerate(zip(self._chosen, model.decide(probabilities), strict=True)):
            case = cases.take([row])
            apart = distances(case, base.cases, list(cells))[0]
            yield Probe(
                findings={name: cases.show(name, row) for name in cases.attributes if name in cells},
                derived={d.name: cases.show(d.name, row) for d in base.derivations if d.name in read},
                answer=model.classes[answer],
                probability=float(probabilities[row, answer]),
                fired=tuple(np.flatnonzero(fired[:, row]).tolist()),
                tests=tuple(self.circuit.targets[target] for target in np.flatnonzero(meets[:, row])),
                gaps=tuple(islice(self._gaps.shown_by(case), _GAPS_NAMED)),
                distance=float(apart.min()),
                nearest=str(base.cases.ids[apart.argmin()]),
            )


def distances(probes: Cases, real: Cases, names: Sequence[str]) -> np.ndarray:
    """Gower's distance over these attributes, probes by real cases. An unknown value counts half."""
    total = np.zeros((len(probes), len(real)))
    for name in names:
        column = real.columns[name]
        apart = np.abs(probes.columns[name][:, None] - column)
        spread = np.fmax.reduce(column) - np.fmin.reduce(column)
        apart = (
            np.sign(apart)
            if real.attributes[name].kind == "category"
            else np.minimum(apart / (spread or 1), 1)
        )
        total += np.nan_to_num(apart, nan=0.5)
    return total / max(len(names), 1)
