"""A small set of imagined patients in which every condition decides the answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from abml.audit.circuit import Circuit, Found, Target
from abml.audit.gaps import Gap, Gaps
from abml.data.cases import Cases
from abml.data.likeness import distances, spread_over
from abml.rules.condition import TRUE, attributes_of
from abml.rules.rule import rule_name
from abml.study.judgement import Retest
from abml.study.snapshot import Snapshot

OTHER_FINDINGS = 8  # beside those that the rules read; more would be too much to judge
MOST_VISITS = 3  # probes in which a rule fires, before its remaining gaps are left alone
_GAPS_NAMED, _RULES_LEADING, _MOST_LEADING = 3, 3, 6


@dataclass(frozen=True)
class Probe:
    findings: Mapping[str, str]  # raw attributes; the others are unknown
    derived: Mapping[str, str]  # those that the rules read
    leading: tuple[str, ...]  # of either kind, the few that matter most
    answer: str
    probability: float
    fired: tuple[int, ...]  # positions in the model's rules
    tests: tuple[Target, ...]
    gaps: tuple[Gap, ...]  # what no real case has shown
    distance: float  # to the nearest real case, from 0 to 1
    nearest: str
    failed: Retest | None = None  # where it was judged before, and the rules have since changed their answer

    def right(self) -> dict[str, Any]:
        """The step to record if the answer is right."""
        return {"probe": dict(self.findings), "verdict": "right", "is": self.answer}

    def wrong(self, label: str, because: Sequence[str]) -> dict[str, Any]:
        """The step to record if it should be `label`. Its reasons become an exception."""
        return {"probe": dict(self.findings), "verdict": "wrong", "is": label, "because": because}

    def impossible(self, because: Sequence[str] = ()) -> dict[str, Any]:
        """The step to record if nobody could be like this. With reasons, no later probe has them together."""
        return {"probe": dict(self.findings), "verdict": "impossible", "because": because}

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "failed": self.failed and self.failed.as_json(),
            "fired": list(map(rule_name, self.fired)),
            "tests": [
                {"rule": rule_name(rule), "lacks": failing and str(failing), "jointly": jointly}
                for rule, failing, jointly in self.tests
            ],
            "gaps": [{"rule": rule_name(g.rule), "findings": list(map(str, g.findings))} for g in self.gaps],
        }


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

    def as_json(self) -> dict[str, Any]:
        rule, failing = rule_name(self.target.rule), self.target.failing
        condition = failing and str(failing)
        return {"rule": rule, "condition": condition, "certain": self.certain, "why": str(self)}


class Prober:
    """Chooses the probes. What the judged ones already test is not asked again."""

    def __init__(self, snapshot: Snapshot, circuit: Circuit, other_findings: int) -> None:
        self.circuit, self.model, self._others = circuit, snapshot.model, other_findings
        self._real, self._cases = snapshot.task.cases, circuit.constraints.patients
        self._gaps = Gaps(snapshot, circuit.constraints)
        self._fixed = [name for table in circuit.tables for name in table.cells]
        judgements = snapshot.state.judgements
        self._asked = [judgement.cells for judgement in judgements]
        self._chosen: list[dict[str, float]] = []
        self._judged = self._cases([j.cells for j in judgements if j.label])
        # Ruling out a combination says nothing of the probe's other findings, so their gaps stay open.
        settled = self._cases([j.cells for j in judgements if j.label or not j.because])
        self._gaps.close(settled)
        self._visits = self.model.fired(settled).sum(axis=1)

        alone = self._searches(circuit.targets)
        lacking = [target for target, found in alone.items() if not found]
        joint = [target._replace(jointly=True) for target in lacking]
        self._targets = [target for target in circuit.targets if target not in lacking] + joint
        searches = alone | self._searches(joint)
        unmet = self._cover({target: searches[target] for target in self._targets if target in searches})
        self._explore()
        failed = {tuple(r.judgement.cells.items()): r for r in snapshot.retests if not r.passed}.values()
        again = self._described([retest.judgement.cells for retest in failed])
        self.probes = [replace(probe, failed=retest) for probe, retest in zip(again, failed, strict=True)]
        self.probes += sorted(self._described(self._chosen), key=lambda probe: -probe.distance)
        plain = [target._replace(jointly=False) for target in unmet]
        self.untested = [self._untested(target, alone[target]) for target in plain]
        self.masked = [self._untested(target, alone[target]) for target in lacking if target not in plain]

    def _searches(self, targets: Sequence[Target]) -> dict[Target, Found]:
        met = self.circuit.tested_by(self._judged, targets)
        return {t: self.circuit.reaching(t) for t, by in zip(targets, met, strict=True) if not by.any()}

    def _cover(self, searches: Mapping[Target, Found]) -> list[Target]:
        """Greedily: the plainest candidate, that meets most remaining targets, and is newest. Gives those unmet."""
        circuit, targets, wanted = self.circuit, list(searches), np.ones(len(searches), dtype=bool)
        none = np.empty((len(circuit.tables), 0), dtype=int)
        choices = np.hstack([none, *(found.choices for found in searches.values())])
        rows, strain = circuit.realise(choices), circuit.strain(choices)
        pool = self._cases(rows)
        meets, novelty = circuit.tested_by(pool, targets), self._novelty(pool)
        while (counts := meets[wanted].sum(axis=0)).any():
            # An unknown value is no test of what the expert knows, so it is used only where nothing else serves.
            useful = np.flatnonzero((counts > 0) & (strain == strain[counts > 0].min()))
            tied = useful[counts[useful] == counts[useful].max()]
            best = tied[(self._gaps.gain(pool.take(tied)) + novelty[tied]).argmax()]
            if self._keep(self._gaps.filled(rows[best], self._fixed, self._others)):
                wanted &= ~meets[:, best]
            meets[:, best] = False
        return [target for target, unmet in zip(targets, wanted, strict=True) if unmet]

    def _untested(self, target: Target, search: Found) -> Untested:
        occurs = self.circuit.reaching(target, deciding=False)
        if not occurs:
            return Untested(target, False, occurs.certain)
        return Untested(target, True, search.certain and not search)

    def _explore(self) -> None:
        """Further probes for rules that have fired in few, while findings remain that no case has with them."""
        for position, rule in enumerate(self.model.rules):
            while self._visits[position] < MOST_VISITS and not rule.exception:
                if not (found := self.circuit.reaching(Target(position), deciding=False)):
                    break
                strain = self.circuit.strain(found.choices)
                rows = self.circuit.realise(found.choices[:, strain == strain.min()])
                pool = self._cases(rows)
                best = rows[(self._gaps.gain(pool) + self._novelty(pool)).argmax()]
                cells = self._gaps.filled(best, self._fixed, self._others)
                news = self._gaps.gain(self._cases([cells]))[0] or not self._visits[position]
                if not (news and self._keep(cells)):
                    break

    def _keep(self, cells: dict[str, float]) -> bool:
        if not cells or cells in self._asked or cells in self._chosen:
            return False
        case = self._cases([cells])
        self._gaps.close(case)
        self._visits += self.model.fired(case)[:, 0]
        self._chosen.append(cells)
        return True

    def _novelty(self, pool: Cases) -> np.ndarray:
        return distances(pool, spread_over(self._real, 300), self._fixed).min(axis=1)

    def _described(self, rows: Sequence[Mapping[str, float]]) -> Iterator[Probe]:
        model, cases = self.model, self._cases(rows)
        truth, meets = model.truth(cases), self.circuit.tested_by(cases, self._targets)
        probabilities, fired = model.probabilities(truth), truth == TRUE
        for row, (cells, answer) in enumerate(zip(rows, model.decide(probabilities), strict=True)):
            case = cases.take([row])
            apart = distances(case, self._real, list(cells))[0]
            firing = tuple(np.flatnonzero(fired[:, row]).tolist())
            tests = tuple(self._targets[target] for target in np.flatnonzero(meets[:, row]))
            gaps = tuple(islice(self._gaps.shown_by(case), _GAPS_NAMED))
            derived = {d.name: cases.show(d.name, row) for d in model.derivations if d.name in model.used}
            shown = [
                name for name in self._by_import(firing, tests, gaps) if name in cells or name in derived
            ]
            yield Probe(
                findings={name: cases.show(name, row) for name in cases.attributes if name in cells},
                derived=derived,
                leading=tuple(shown[:_MOST_LEADING]),
                answer=model.classes[answer],
                probability=float(probabilities[row, answer]),
                fired=firing,
                tests=tests,
                gaps=gaps,
                distance=float(apart.min()),
                nearest=str(self._real.ids[apart.argmin()]),
            )

    def _by_import(
        self, fired: Sequence[int], tests: Sequence[Target], gaps: Sequence[Gap]
    ) -> tuple[str, ...]:
        """What the strongest rules read, what no real case has with them, and then what else is being tested."""
        rules = self.model.rules
        firing = [rules[position] for position in fired]
        firing.sort(
            key=lambda rule: (rule.exception, rule.decisive, abs(rule.weight), rule.quality), reverse=True
        )
        groups = [
            *(rule.conditions for rule in firing[:_RULES_LEADING]),
            *(gap.findings for gap in gaps),
            *([test.failing] if test.failing else rules[test.rule].conditions for test in tests),
            *(rule.conditions for rule in firing),
        ]
        return attributes_of(condition for group in groups for condition in group)
