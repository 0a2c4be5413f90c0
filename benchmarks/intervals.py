"""How often the paired test finds a difference, and how often the AUC's intervals hold the truth."""

from pathlib import Path

import numpy as np
from scipy.special import expit, ndtri

from abml.evaluate.metrics import Scores, Truth
from benchmarks.support import print_table

RUNS = 2000


def answering(right: np.ndarray, groups: np.ndarray) -> Scores:
    """A learner that is right where `right` says, by repeat and case."""
    answers = np.where(right, 0, 1)
    return Scores(Truth(("a", "b"), np.zeros_like(groups), groups), np.eye(2)[answers], answers)


def share_significant(cases: int, repeats: int, accuracy: float, visits: int = 1, runs: int = RUNS) -> float:
    """A steady learner that is 80% accurate, against one that varies. A person's visits all fare alike."""
    random, groups, found = np.random.default_rng(0), np.arange(cases * visits) // visits, []
    for _ in range(runs):
        steady = np.tile(random.random(cases) < 0.8, (repeats, 1))
        varying = random.random((repeats, cases)) < accuracy
        found.append(answering(steady[:, groups], groups).minus(answering(varying[:, groups], groups)).p)
    return float(np.mean(np.array(found) < 0.05))


def ranking(labels: np.ndarray, auc: float, random: np.random.Generator) -> Scores:
    """Normal scores, shifted in class 1 so that the true AUC is `auc`."""
    chances = expit(random.normal(size=len(labels)) + labels * ndtri(auc) * 2**0.5)
    probabilities = np.column_stack([1 - chances, chances])[None]
    return Scores(
        Truth(("a", "b"), labels, np.arange(len(labels))), probabilities, probabilities.argmax(axis=2)
    )


def coverage(positives: int, auc: float, runs: int = RUNS) -> tuple[float, float]:
    """Among 50 negatives: of the AUC's interval, and of that of its lead over a learner with an AUC of 0.7."""
    random, labels, held = np.random.default_rng(0), np.repeat([1, 0], [positives, 50]), []
    for _ in range(runs):
        scores = ranking(labels, auc, random)
        own, lead = scores.auc, scores.minus(ranking(labels, 0.7, random)).auc
        assert own and lead
        held.append([own.low <= auc <= own.high, lead.low <= auc - 0.7 <= lead.high])
    own_share, lead_share = np.mean(held, axis=0).tolist()
    return own_share, lead_share


def run(data: Path) -> None:
    repeats, aucs = (1, 2, 5, 20), (0.5, 0.7, 0.8, 0.9)
    print_table(
        ["Share with p < 0.05, by repeats", *map(str, repeats)],
        (
            [
                f"{cases} cases, 80% against {other:.0%}",
                *(share_significant(cases, r, other) for r in repeats),
            ]
            for cases, other in ((30, 0.8), (100, 0.8), (400, 0.8), (100, 0.7), (400, 0.7))
        ),
    )
    print_table(
        ["Coverage of an AUC (and of a lead), by true AUC", *map(str, aucs)],
        (
            [f"{positives} positives", *("{:.3f} ({:.3f})".format(*coverage(positives, auc)) for auc in aucs)]
            for positives in (3, 5, 10, 30)
        ),
    )
