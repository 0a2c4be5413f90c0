"""Whether the loop's score and a rule's printed quality can be believed."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from abml import Study
from abml.study.score import HELPED, HURT
from benchmarks.knowledge import Trial, own_value, published, settings
from benchmarks.scoring import counted
from benchmarks.sources import WITH_SIGNS, available
from benchmarks.support import print_table

TRIALS = 3  # of each setting
EMPTY_ARGUMENTS, HINTED_ARGUMENTS, MOST_REASONS = 12, 4, 4

Step = dict[str, Any]


@contextmanager
def opened(trial: Trial, method: str) -> Iterator[Study]:
    with tempfile.TemporaryDirectory() as folder:
        trial.train.assign(ill=np.where(trial.labels, "ill", "well")).to_csv(
            Path(folder) / "t.csv", index_label="id"
        )
        (path := Path(folder) / "study.yaml").write_text(
            f"data: t.csv\nid: id\ntarget: ill\nsettings: {{method: {method}}}\n"
        )
        yield Study.open(path)


def critical(study: Study, count: int) -> Iterator[str]:
    for _ in range(count):
        yield from (found.case for found in study.critical_cases(1))


def empty_step(trial: Trial, case: str, random: np.random.Generator) -> Step:
    """One random attribute of the case."""
    values = trial.train.loc[int(case)].dropna()
    name = random.choice(values.index)
    return {"argue": case, "because": [own_value(trial.train[name], values[name])], "exactly": True}


def empty(study: Study, trial: Trial) -> None:
    random = np.random.default_rng(trial.seed)
    for case in critical(study, EMPTY_ARGUMENTS):
        study.record(empty_step(trial, case, random))


def from_hints(study: Study, trial: Trial) -> None:
    """An empty reason, then the first hint until no counter-example is left."""
    random = np.random.default_rng(trial.seed)
    for case in critical(study, HINTED_ARGUMENTS):
        step = empty_step(trial, case, random)
        while len(step["because"]) < MOST_REASONS:
            if not (hints := [hint.reason for hint in study.review(step).hints if hint.action == "add"]):
                break
            step["because"].append(hints[0])
        study.record(step)


def from_dodging(study: Study, trial: Trial) -> None:
    """An empty reason, then any that the nearest counter-example fails."""
    random = np.random.default_rng(trial.seed)
    for case in critical(study, HINTED_ARGUMENTS):
        step = {**empty_step(trial, case, random), "counter_examples": []}
        while len(step["because"]) < MOST_REASONS and (left := study.review(step).counter_examples):
            own, other = (trial.train.loc[int(one)] for one in (case, left[0]))
            if not len(differing := own.index[(own != other) & own.notna() & other.notna()]):
                break
            name = random.choice(differing)
            step["because"].append(own_value(trial.train[name], own[name], beside=other[name]))
            step["counter_examples"].append(left[0])
        study.record(step)


def right(study: Study, trial: Trial) -> None:
    for step in published(trial):
        study.record({**step, "argue": str(step["argue"])})


def figures(trial: Trial, expert: Callable[[Study, Trial], None], method: str) -> list[float]:
    with opened(trial, method) as study:
        expert(study, trial)
        changes = list(study.replay())
    first, last, truth = changes[0], changes[-1], np.where(trial.truth, "ill", "well")
    assert first.score and last.score
    before, after = ((change.model.predict(trial.test) == truth).mean() for change in (first, last))
    fired = last.model.fired(last.model.prepare(trial.test))
    argued = [
        (r, truth[fires] == r.conclusion)
        for r, fires in zip(last.model.rules, fired, strict=True)
        if r.arguments
    ]
    quality, precision = np.array(
        [(r.quality, hits.mean()) for r, hits in argued if len(hits)] or [(np.nan,) * 2]
    ).T
    verdicts, steps = Counter(change.verdict for change in changes[1:]), max(len(changes) - 1, 1)
    gains = last.score.accuracy - first.score.accuracy, after - before
    return [*gains, verdicts[HELPED] / steps, verdicts[HURT] / steps, quality.mean(), precision.mean()]


EXPERTS = {
    "Twelve empty arguments": empty,
    "Four from hints": from_hints,
    "Four from dodging": from_dodging,
    "Published signs": right,
}


def rows(data: Path) -> Iterator[list[object]]:
    trials = [trial for own in settings(data).values() for trial in own[:TRIALS]]
    for method in ("default", "thesis"):
        for name, expert in EXPERTS.items():
            loop, real, helped, hurt, *rule = np.nanmean([figures(t, expert, method) for t in trials], axis=0)
            yield [method, name, f"{loop:+.3f}", f"{real:+.3f}", f"{helped:.0%}", f"{hurt:.0%}", *rule]


def run(data: Path) -> None:
    if not (tables := available(data, *WITH_SIGNS)):
        return
    title = counted("Method", len(tables), len(WITH_SIGNS))
    changes = ["Change of the loop's accuracy", "Of that on new cases", "Steps that helped", "That hurt"]
    print_table([title, "Arguments", *changes, "Printed quality", "Right on new cases"], rows(data))
