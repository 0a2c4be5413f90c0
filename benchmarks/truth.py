"""Whether the learner states the rules that made a simulated table, and how many conditions it takes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from abml import ABCN2Classifier
from abml.data.columns import infer_cases
from abml.data.table import Table
from abml.rules.condition import Comparison, Condition
from benchmarks.fitting import Peer, timed
from benchmarks.peers import SECO, ours, usable
from benchmarks.planted import planted
from benchmarks.support import print_table

RUNS, FEW_RUNS = 120, 10
NOISE = 0.03

Truth = list[list[Comparison]]


def few_rules(seed: int, rows: int = 500) -> tuple[pd.DataFrame, np.ndarray, Truth]:
    """One to three rules of two or three conditions, among 12 numbers and 8 categories of two to four values."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 12))).add_prefix("n")
    for position in range(8):
        table[f"c{position}"] = random.choice(list("abcd"[: 2 + position % 3]), rows)
    names, truth, labels = iter(random.permutation(table.columns)), [], np.zeros(rows, dtype=bool)
    for length in random.integers(2, 4, size=seed % 3 + 1):
        rule, covered = [], np.ones(rows, dtype=bool)
        for name in (next(names) for _ in range(length)):
            if name.startswith("c"):
                rule.append(Comparison(name, "=", "a"))
                covered &= table[name] == "a"
            else:
                bound, above = random.uniform(-0.5, 0.5), random.random() < 0.5
                rule.append(Comparison(name, ">" if above else "<=", bound))
                covered &= (table[name] > bound) == above
        truth.append(rule)
        labels |= covered
    return table, labels ^ (random.random(rows) < NOISE), truth


def states(fitted: ABCN2Classifier, truth: Sequence[Sequence[Condition]]) -> bool:
    """Whether each true rule is one of the model's, with the same attributes, values and directions."""
    said = {frozenset(condition.shape for condition in rule.conditions) for rule in fitted.rules_}
    return all(frozenset(condition.shape for condition in rule) in said for rule in truth)


def size(fitted: ABCN2Classifier) -> int:
    return sum(len(rule.conditions) for rule in fitted.rules_)


def is_completed(seed: int, rows: int = 120) -> bool:
    """Whether a small table's one planted rule is stated, once the expert has argued its first condition."""
    table, labels, [rule] = few_rules(3 * seed, rows)
    covered = np.flatnonzero(rule[0].holds(infer_cases(Table.of(table))) & labels)
    steps = [{"argue": case, "because": str(rule[0])} for case in covered[:1]]
    return states(ABCN2Classifier().fit(table, labels, arguments=steps), [rule])


def one_step(seed: int, rows: int = 400) -> tuple[pd.DataFrame, np.ndarray]:
    """The risk jumps from 15% to 75% after the age of 65, and sex has no bearing."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"age": random.integers(20, 100, rows), "sex": random.choice(["F", "M"], rows)})
    return table, random.random(rows) < np.where(table.age > 65, 0.75, 0.15)


def flawless(seed: int, rows: int = 100) -> tuple[pd.DataFrame, np.ndarray]:
    """A rule of two conditions with no exception."""
    table, _ = one_step(seed, rows)
    return table, ((table.age > 45) & (table.sex == "F")).to_numpy()


def set_of_values(seed: int, rows: int = 2000) -> tuple[pd.DataFrame, np.ndarray]:
    """12 of a category's 30 values, and one threshold."""
    random = np.random.default_rng(seed)
    table, codes = (
        pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("x"),
        random.integers(30, size=rows),
    )
    labels = np.isin(codes, random.choice(30, 12, replace=False)) & (table.x0 > -0.3)
    return table.assign(site=[f"s{code}" for code in codes]), labels ^ (random.random(rows) < NOISE)


def rare_class(seed: int, rows: int, bound: float) -> tuple[pd.DataFrame, np.ndarray]:
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 20))).add_prefix("x")
    return table, ((table.x0 > bound) & (table.x1 > 0)).to_numpy()


RARE_RULE = [[Comparison("x0", ">", 2.0), Comparison("x1", ">", 0.0)]]


def rare_marker(rows: int, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """The planted rules, and a marker that settles 40 cases which they leave healthy."""
    table, labels = planted(rows, seed)
    marked = np.zeros(rows, dtype=int)
    marked[np.random.default_rng(seed).choice(np.flatnonzero(labels == 0), 40, replace=False)] = 1
    return table.assign(marker=marked), labels | marked


def many_classes(classes: int, rows: int = 3000) -> tuple[pd.DataFrame, np.ndarray]:
    """The signs of the first few of 30 numbers give the class; 5% are shuffled."""
    random = np.random.default_rng(0)
    table, bits = random.normal(size=(rows, 30)), int(np.log2(classes))
    labels = (table[:, :bits] > 0) @ 2 ** np.arange(bits)
    labels = np.where(random.random(rows) < 0.05, random.permutation(labels), labels)
    return pd.DataFrame(table).add_prefix("x"), labels


def recoveries() -> Iterator[list[object]]:
    runs = [(ABCN2Classifier().fit(table, y), truth) for table, y, truth in map(few_rules, range(RUNS))]
    yield ["One to three planted rules: all stated", f"{np.mean([states(*run) for run in runs]):.0%}"]
    ratios = [size(fitted) / sum(map(len, truth)) for fitted, truth in runs]
    yield ["The model's size over the truth's", f"{np.mean(ratios):.2f}"]
    sizes = [size(ABCN2Classifier().fit(*set_of_values(seed))) for seed in range(FEW_RUNS)]
    yield ["12 of 30 values and a threshold: conditions", f"{min(sizes)} to {max(sizes)}"]
    fits = [ABCN2Classifier().fit(*rare_class(seed, 2000, 2.17)) for seed in range(FEW_RUNS)]
    exact = sum(states(fitted, RARE_RULE) and size(fitted) == 2 for fitted in fits)
    yield ["About 15 of 2,000 cases: that rule alone", f"{exact} of {FEW_RUNS}"]
    test, truth = rare_class(FEW_RUNS, 200_000, 2.88)
    fits = [ABCN2Classifier().fit(*rare_class(seed, 20_000, 2.88)) for seed in range(FEW_RUNS)]
    yield ["0.1% of 20,000: recall on new cases", np.mean([fit.predict(test[truth]).mean() for fit in fits])]


def markers(seco: Peer | None) -> Iterator[list[object]]:
    for rows in (160_000, 1_000_000):
        table, labels = rare_marker(rows)
        marked = table[table.marker == 1]
        own = ours(table, labels, marked, 2)
        ratio = f"{seco(table, labels, marked, 2).seconds / own.seconds:.0f}" if seco else ""
        yield [f"{rows:,}", int(own.probabilities.argmax(axis=1).sum()), own.conditions, own.seconds, ratio]


def classes() -> Iterator[list[object]]:
    times = []
    for count in (8, 64):
        table, labels = many_classes(count, 6000)
        fitted, seconds = timed(lambda: ABCN2Classifier().fit(table[:3000], labels[:3000]))  # noqa: B023
        times.append(seconds)
        yield [
            count,
            fitted.score(table[3000:], labels[3000:]),
            size(fitted),
            seconds,
            f"{seconds / times[0]:.1f}",
        ]


def run(data: Path) -> None:
    print_table(["Simulated truth", "Found"], recoveries())
    header = ["Rows", "Of 40 marked, called ill", "Conditions", "Fit (s)", "mlrl-seco's time / ours"]
    print_table(header, markers(usable(SECO).get(SECO)))
    print_table(["Classes", "Accuracy", "Conditions", "Fit (s)", "Time / that of 8"], classes())
