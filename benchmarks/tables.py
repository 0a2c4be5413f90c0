"""Accuracy, size and fit time on the twelve public tables and PADS, and the plot of accuracy against size."""

from functools import partial
from pathlib import Path

from benchmarks.fitting import Peer
from benchmarks.peers import OURS, PEERS, TWO_CLASS_PEERS, ours, usable
from benchmarks.scoring import (
    HEADER,
    Problem,
    Scores,
    cells,
    class_problems,
    counted,
    mean_scores,
    score,
    score_once,
)
from benchmarks.sources import PADS, TWELVE, available
from benchmarks.support import ROOT, print_table

PLOT = ROOT / "docs/images/accuracy-against-size.png"
DETAILS = (0.1, 0.3, 1, 3, 10)


def compare(title: str, problems: list[Problem], peers: dict[str, Peer]) -> dict[str, Scores]:
    results = {
        name: mean_scores(score_once(peer, problem) for problem in problems) for name, peer in peers.items()
    }
    print_table([title, *HEADER], ([name, *cells(scores, results[OURS])] for name, scores in results.items()))
    return results


def pads(data: Path) -> Problem:
    frame = PADS.read(data).drop(columns="id")
    return Problem.of(frame[frame["diagnosis"] != "ET+PD"], "diagnosis")


def plot(peers: dict[str, Scores], by_detail: dict[float, Scores]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(
        *zip(*((s.conditions, s.accuracy) for s in by_detail.values()), strict=True), "o-", color="#0b6e99"
    )
    for detail, scores in by_detail.items():
        label = "abml (default)" if detail == 1 else f"detail {detail:g}"
        place = scores.conditions, scores.accuracy
        offset, side = ((5, -8), "left") if detail == max(by_detail) else ((0, 7), "right")
        axes.annotate(label, place, offset, textcoords="offset points", ha=side, color="#0b6e99", fontsize=8)
    for name, scores in peers.items():
        if scores.conditions > 0 and name != OURS:
            axes.plot(scores.conditions, scores.accuracy, "s", color="#555")
            axes.annotate(
                name,
                (scores.conditions, scores.accuracy),
                (0, 7),
                textcoords="offset points",
                ha="center",
                fontsize=8,
            )
        elif not scores.rules > 0:
            axes.axhline(scores.accuracy, color="#999", linestyle=":")
            axes.text(
                0.99,
                scores.accuracy,
                name,
                ha="right",
                va="bottom",
                fontsize=8,
                transform=axes.get_yaxis_transform(),
            )
    axes.set(xscale="log", xlabel="Conditions in the model", ylabel="Accuracy, mean of twelve tables")
    axes.set_xticks(ticks := [5, 10, 20, 50, 100, 200], labels=map(str, ticks))
    axes.margins(0.13, 0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PLOT, dpi=130, metadata={"Software": None})


def twelve_tables(problems: list[Problem], peers: dict[str, Peer]) -> None:
    results = compare(counted("Twelve tables", len(problems), len(TWELVE)), problems, peers)
    by_detail = {
        d: mean_scores(score(partial(ours, detail=d), problem) for problem in problems) for d in DETAILS
    }
    print_table(
        ["detail", *HEADER], ([str(d), *cells(scores, by_detail[1])] for d, scores in by_detail.items())
    )
    if len(problems) == len(TWELVE) and len(peers) == len(PEERS):
        plot(results, by_detail)
    else:
        print(f"{PLOT.name} stays as it is: it needs all twelve tables and every peer.\n")


def run(data: Path) -> None:
    peers = usable(*PEERS)
    if problems := class_problems(data, available(data, *TWELVE)):
        twelve_tables(problems, peers)
    if available(data, PADS):
        compare("PADS, ET against PD", [pads(data)], peers | usable(*TWO_CLASS_PEERS))
