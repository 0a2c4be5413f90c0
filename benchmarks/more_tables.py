"""Eleven further tables, with those that were out of sight while the constants were chosen set apart."""

from pathlib import Path

from benchmarks import sources
from benchmarks.fitting import Peer
from benchmarks.peers import FOREST, LOGISTIC, OURS, PEERS, THESIS
from benchmarks.scoring import HEADER, Problem, Scores, cells, class_problems, counted, mean_scores, score
from benchmarks.simulated_expert import OUT_OF_SIGHT
from benchmarks.support import print_table

DEALS = 3


def scores(peer: Peer, problem: Problem) -> Scores:
    return mean_scores(score(peer, problem, problem.folds(seed)) for seed in range(DEALS))


def run(data: Path) -> None:
    tables = sources.available(data, *sources.ELEVEN)
    problems = dict(zip((table.name for table in tables), class_problems(data, tables), strict=True))
    found = {
        learner: {name: scores(PEERS[learner], problem) for name, problem in problems.items()}
        for learner in (OURS, THESIS, LOGISTIC, FOREST)
    }
    everything = [table.name for table in sources.ELEVEN]
    kinds = {
        "Eleven tables": everything,
        "The eight in view": [name for name in everything if name not in OUT_OF_SIGHT],
        "The three out of sight": list(OUT_OF_SIGHT),
    }
    for title, wanted in kinds.items():
        if names := [name for name in wanted if name in problems]:
            means = {learner: mean_scores(own[name] for name in names) for learner, own in found.items()}
            rows = ([learner, *cells(mean, means[OURS])] for learner, mean in means.items())
            print_table([counted(title, len(names), len(wanted)), *HEADER], rows)
