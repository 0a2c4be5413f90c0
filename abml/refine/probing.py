"""Judging imagined patients, one at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from abml.audit import audit
from abml.audit.probes import Probe
from abml.refine.session import Session
from abml.rules.condition import all_hold


class Probing:
    def __init__(self, session: Session) -> None:
        session.require_no_draft()
        self._session, self._passed = session, list[Mapping[str, str]]()
        self.waiting: list[Probe] = audit(session.study).probes  # the first is being asked about

    def pass_over(self) -> None:
        self._passed.append(self.waiting.pop(0).findings)

    def contradicting(self, step: Mapping[str, Any]) -> list[str]:
        """The real cases that a verdict's exception would get wrong, or that it would call impossible."""
        state = self._session.study.preview(step).state
        task, judgement = state.task, state.judgements[-1]
        rows = np.flatnonzero(all_hold(judgement.because, task.cases)).tolist() if judgement.because else ()
        others = [row for row in rows if task.label(row) != judgement.label]
        return [f"{task.cases.ids[row]} ({task.label(row)})" for row in others]

    def judge(self, step: Mapping[str, Any], words: str = "") -> None:
        """Its reasons are written out in full, so that the record says what they meant."""
        session = self._session
        because = session.study.preview(step).state.judgements[-1].because
        session.record({**step, "because": list(map(str, because))}, words)
        del self.waiting[0]
        if because:  # the remaining probes were made for the rules and the possibilities as they stood
            probes = audit(session.study).probes
            self.waiting = [probe for probe in probes if probe.findings not in self._passed]
