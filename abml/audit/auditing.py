"""The whole audit of a rule base."""

from dataclasses import dataclass
from typing import Any

from abml.audit.checks import Flaw, flaws
from abml.audit.circuit import Circuit
from abml.audit.probes import OTHER_FINDINGS, Probe, Prober, Untested
from abml.audit.rule_base import RuleBase
from abml.rules.model import Model
from abml.rules.rule import rule_name
from abml.study.history import History
from abml.study.judgement import Retest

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
            "probes": [_probe_as_json(probe) for probe in self.probes],
            "untested": list(map(_untested_as_json, self.untested)),
            "masked": list(map(_untested_as_json, self.masked)),
            "judged": [retest.as_json() for retest in self.retests],
        }


def audit(source: History | RuleBase, other_findings: int = OTHER_FINDINGS) -> Audit:
    """Check the rules, and make probes. Each states what the rules read, and up to `other_findings` more."""
    circuit = Circuit(RuleBase.of(source))
    prober = Prober(circuit, other_findings)
    return Audit(circuit.model, flaws(circuit), prober.probes, prober.untested, prober.masked, prober.retests)


def _text(part: object) -> str | None:
    return None if part is None else str(part)


def _untested_as_json(untested: Untested) -> dict[str, Any]:
    name, failing = rule_name(untested.target.rule), _text(untested.target.failing)
    return {"rule": name, "condition": failing, "certain": untested.certain, "why": str(untested)}


def _probe_as_json(probe: Probe) -> dict[str, Any]:
    return {
        **vars(probe),
        "failed": probe.failed and probe.failed.as_json(),
        "fired": list(map(rule_name, probe.fired)),
        "tests": [
            {"rule": rule_name(test.rule), "lacks": _text(test.failing), "jointly": test.jointly}
            for test in probe.tests
        ],
        "gaps": [
            {"rule": rule_name(gap.rule), "findings": list(map(str, gap.findings))} for gap in probe.gaps
        ],
    }
