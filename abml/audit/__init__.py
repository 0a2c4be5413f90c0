"""Testing a rule base with imagined patients, and finding the regularities that it lacks."""

from dataclasses import dataclass
from typing import Any

from abml.audit.checks import Checker, Flaw
from abml.audit.circuit import Circuit
from abml.audit.discovery import discover
from abml.audit.probes import OTHER_FINDINGS, Probe, Prober, Untested
from abml.progress import doing
from abml.rules.model import Model
from abml.rules.rule import rule_name
from abml.study.history import History
from abml.study.judgement import Retest
from abml.study.snapshot import Snapshot

__all__ = ["MASKED", "UNTESTED", "Audit", "audit", "discover"]

UNTESTED = "Conditions that cannot be tested"
MASKED = "Conditions that other rules cover for, so that they are tested only together"


@dataclass(frozen=True, eq=False)
class Audit:
    model: Model
    flaws: list[Flaw]
    probes: list[Probe]  # to judge: any that now fail, then the least like any real case first
    untested: list[Untested]
    masked: list[Untested]  # other rules hide a fault in these, so they are tested only jointly with those
    retests: list[Retest]  # of the probes already judged

    def as_json(self) -> dict[str, Any]:
        return {
            "rules": {rule_name(position): str(rule) for position, rule in enumerate(self.model.rules)},
            "flaws": [{**vars(flaw), "rules": list(map(rule_name, flaw.rules))} for flaw in self.flaws],
            "probes": [probe.as_json() for probe in self.probes],
            "untested": [untested.as_json() for untested in self.untested],
            "masked": [masked.as_json() for masked in self.masked],
            "judged": [retest.as_json() for retest in self.retests],
        }


@doing("Auditing the rules")
def audit(source: History | Snapshot, other_findings: int = OTHER_FINDINGS) -> Audit:
    """Check the rules, and make probes. Each states what the rules read, and up to `other_findings` more."""
    snapshot = source.at() if isinstance(source, History) else source
    circuit = Circuit(snapshot)
    prober = Prober(snapshot, circuit, other_findings)
    flaws = Checker(snapshot, circuit).flaws()
    return Audit(snapshot.model, flaws, prober.probes, prober.untested, prober.masked, snapshot.retests)
