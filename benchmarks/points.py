"""Points cards: against FasterRisk's on the tables of two classes, and what arguments are worth to them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from abml import ABCN2Classifier
from benchmarks import knowledge, sources
from benchmarks.other_tables import further_tables
from benchmarks.peers import FASTERRISK, OURS, ours, usable
from benchmarks.scoring import HEADER, Problem, cells, class_problems, counted, mean_scores, score
from benchmarks.support import print_table
from benchmarks.tables import pads

SIZES = (5, 10)
EXPERTS = ("No arguments", "Published signs", "Arbitrary arguments", "The signs as rules", "Arbitrary rules")
OF_THE_TWELVE, OTHERS = 9, 5  # tables of two classes


def against_fasterrisk(title: str, problems: list[Problem], wanted: int) -> None:
    if not (problems := [problem for problem in problems if problem.labels.max() == 1]):
        return
    peers = {OURS: ours} | usable(FASTERRISK)

    def rows() -> Iterator[list[object]]:
        for size in SIZES:
            found = {
                name: mean_scores(score(partial(peer, points=size), problem) for problem in problems)  # type: ignore[call-arg]
                for name, peer in peers.items()
            }
            yield from ([name, size, *cells(scores, found[OURS])] for name, scores in found.items())

    print_table([counted(title, len(problems), wanted), "At most", *HEADER], rows())


def with_arguments(data: Path) -> Iterator[list[object]]:
    for size in SIZES:
        found = {
            name: knowledge.results(data, name, partial(ABCN2Classifier, points=size)) for name in EXPERTS
        }
        for expert, figures in found.items():
            (auc, brier, _), change = figures.mean(axis=0), (figures - found[EXPERTS[0]])[:, 0]
            yield [expert, size, auc, brier, f"{change.mean():+.3f}", f"{change.min():+.3f}"]


def run(data: Path) -> None:
    twelve = class_problems(data, sources.available(data, *sources.TWELVE))
    against_fasterrisk("Nine of the twelve tables", twelve, OF_THE_TWELVE)
    others = [*further_tables(data), *([pads(data)] if sources.available(data, sources.PADS) else [])]
    against_fasterrisk("Five other tables", others, OTHERS)
    if tables := sources.available(data, *sources.WITH_SIGNS):
        title = counted("Arguments", len(tables), len(sources.WITH_SIGNS))
        print_table([title, "At most", "AUC", "Brier", "Change of AUC", "Its worst"], with_arguments(data))
