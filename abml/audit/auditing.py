"""The whole audit of a rule base."""

from dataclasses import dataclass
from typing import Any

from abml.audit.checks import Flaw, flaws
from abml.audit.circuit import Circuit
from abml.audit.probes import OTHER_FINDINGS, Probe, Prober, Untested
from abml.audit.rule_base import RuleBase
from abml.rules.model import Model
from abml.rules.wording import rule_name
from abml.study.judgement import Retest, retests
from abml.study.study import Study


@dataclass(frozen=True, eq=False)
class Audit:
    model: Model
    flaws: list[Flaw]
    probes: list[Probe]  # not yet judged; the least like any real case first
    untested: list[Untested]
    retests: list[Retest]  # of the probes already judged

    def as_json(self) -> dict[str, Any]:
        return {
            "rules": {rule_name(position): str(rule) for position, rule in enumerate(self.model.rules)},
            "flaws": [{**vars(flaw), "rules": list(map(rule_name, flaw.rules))} for flaw in self.flaws],
            "probes": [_probe_as_json(probe) for probe in self.probes],
            "untested": [
                {
                    "rule": rule_name(u.target.rule),
                    "condition": _text(u.target.failing),
                    "certain": u.certain,
                    "why": str(u),
                }
                for u in self.untested
            ],
            "judged": [retest.as_json() for retest in self.retests],
        }


def audit(source: Study | RuleBase, other_findings: int = OTHER_FINDINGS) -> Audit:
    """Check the rules, and make probes. Each states what the rules read, and up to `other_findings` more."""
    base = RuleBase.of(source)
    circuit = Circuit(base)
    prober = Prober(circuit, other_findings)
    judged = retests(base.judgements, base.model, base.cases.attributes, base.derivations)
    return Audit(base.model, flaws(circuit), prober.probes, prober.untested, judged)


def _text(part: object) -> str | None:
    return None if part is None else str(part)


def _probe_as_json(probe: Probe) -> dict[str, Any]:
    return {
        **vars(probe),
        "fired": list(map(rule_name, probe.fired)),
        "tests": [{"rule": rule_name(test.rule), "lacks": _text(test.failing)} for test in probe.tests],
        "gaps": [
            {"rule": rule_name(gap.rule), "findings": list(map(str, gap.findings))} for gap in probe.gaps
        ],
    }
