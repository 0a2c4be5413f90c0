"""From a study to a report's file."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from pathlib import Path

from abml.evaluate.meanwhile import CAN_FORK, meanwhile
from abml.evaluate.running import Runner
from abml.evaluate.stability import LONG_TABLE
from abml.outputs import REPORT
from abml.progress import doing
from abml.report.findings import Findings
from abml.report.writing import write_document
from abml.study.evaluation import evaluate
from abml.study.evidence import Relearned, relearned
from abml.study.history import History


@doing("Writing the report")
def write_report(
    study: History,
    path: str | os.PathLike[str],
    *,
    patients: bool = False,
    protocol: str | None = None,
    min_confidence: float = 0.0,
    by: Sequence[str] = (),
    runner: Runner = Runner(),  # noqa: B008 - it is frozen
) -> Findings:
    """Write HTML or Markdown, by the path's ending. Only with `patients` does it name cases or show their values."""
    path = Path(path)
    REPORT.check(path, [study.path, *study.cohort.sources])
    with _relearning(study, runner) as relearning:
        from abml.report.sections import compose

        evaluation = evaluate(study, protocol, min_confidence=min_confidence, by=by, runner=runner)
        findings = Findings(evaluation, patients, relearning)
        document = compose(findings)
    write_document(document, path, REPORT)
    return findings


def _relearning(study: History, runner: Runner) -> AbstractContextManager[Callable[[], Relearned]]:
    """On a short table it takes about as long as all the rest. A long one would take twice the memory."""
    work = partial(relearned, study, runner)
    # The model comes first, so that the two processes do not both compile the search.
    if runner.may_fork and CAN_FORK and len(study.state.task.cases) < LONG_TABLE and study.model.rules:
        return meanwhile(work)
    return nullcontext(cache(work))
