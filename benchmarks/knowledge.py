"""What arguments are worth on real tables: published signs, and arguments that are wrong."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit

from abml import ABCN2Classifier
from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.columns import infer_cases
from abml.data.quoting import quote_name, quote_value
from abml.data.table import Table
from abml.learn.expert.directions import directions_of
from abml.rules.condition import Comparison, all_hold, attributes_of
from abml.rules.syntax import parse_condition
from benchmarks.scoring import counted
from benchmarks.sources import WITH_SIGNS, available
from benchmarks.support import print_table

SPLITS, ARBITRARY = 10, 8

Steps = list[dict[str, Any]]


class Trial(NamedTuple):
    """One split of one table. A label is true where the case has the class that the signs speak for."""

    train: pd.DataFrame
    labels: pd.Series
    test: pd.DataFrame
    truth: pd.Series
    signs: list[list[Comparison]]
    seed: int


class Result(NamedTuple):
    auc: float
    brier: float
    rules: float


@cache
def settings(data: Path) -> dict[str, list[Trial]]:
    """The trials of each table that the folder holds, at each of its two training sizes."""
    found = {}
    for table in WITH_SIGNS:
        if table.lacks(data):
            continue
        known, frame = yaml.safe_load((data / table.beside[0]).read_text(encoding="utf-8")), table.read(data)
        for size in known["sizes"]:
            found[f"{table.name}, {size}"] = list(
                trials(frame, known["target"], known["for"], known["signs"], size)
            )
    return found


def trials(frame: pd.DataFrame, target: str, ill: str, signs: list[list[str]], size: int) -> Iterator[Trial]:
    table, labels = frame.drop(columns=target), frame[target].astype(str) == ill
    attributes = infer_cases(Table.of(table)).attributes
    parsed = [[_comparison(text, attributes) for text in sign] for sign in signs]
    splits = StratifiedShuffleSplit(SPLITS, train_size=size, random_state=0).split(table, frame[target])
    for seed, (train, test) in enumerate(splits):
        yield Trial(table.iloc[train], labels.iloc[train], table.iloc[test], labels.iloc[test], parsed, seed)


def _comparison(text: str, attributes: Mapping[str, Attribute]) -> Comparison:
    """A sign must have an opposite, to be reversed."""
    condition = parse_condition(text, attributes)
    if not isinstance(condition, Comparison):
        raise ValueError(f"the sign `{text}` must compare an attribute with a value")
    return condition


def holding(sign: list[Comparison], table: pd.DataFrame) -> np.ndarray:
    cases = infer_cases(Table.of(table[_names(sign)]))
    return all_hold(sign, cases) if _is_seen(sign, cases) else np.zeros(len(table), dtype=bool)


def _names(sign: list[Comparison]) -> list[str]:
    return list(attributes_of(sign))


def _is_seen(sign: list[Comparison], cases: Cases) -> bool:
    return all(not isinstance(c.value, str) or c.value in cases.attributes[c.attribute].values for c in sign)


def published(trial: Trial) -> Steps:
    """Each sign, argued on the first training case of its class that has it."""
    having = [trial.train.index[holding(sign, trial.train) & trial.labels] for sign in trial.signs]
    pairs = zip(trial.signs, having, strict=True)
    return [{"argue": cases[0], "because": list(map(str, sign))} for sign, cases in pairs if len(cases)]


def as_rules(trial: Trial) -> Steps:
    """Each sign as a rule that needs no case. One that names a value which no training case has is left out."""
    known = [sign for sign in trial.signs if _is_seen(sign, infer_cases(Table.of(trial.train[_names(sign)])))]
    return [{"rule": list(map(str, sign)), "for": True} for sign in known]


def as_trends(trial: Trial, sign: int = 1) -> Steps:
    """Each condition of the signs as a veto on its opposite, which for a number is a trend."""
    cases = infer_cases(Table.of(trial.train))
    conditions = dict.fromkeys(c for one in trial.signs for c in one if c.attribute in cases.attributes)
    telling = [c for c in conditions if _is_seen([c], cases) and directions_of(c, cases)]
    return [{"veto": str(c), "against" if sign > 0 else "for": True} for c in telling]


def denials(trial: Trial) -> Steps:
    """The opposite of each sign's first condition, argued against the class on the first case that has it."""
    opposites = [[condition.opposite] for condition in dict.fromkeys(sign[0] for sign in trial.signs)]
    return _against(published(trial._replace(signs=opposites, labels=~trial.labels)))


def _without_cases(steps: Steps) -> Steps:
    return [{"rule": step["because"], "for": True} for step in steps]


def _shuffled(trial: Trial) -> Trial:
    labels = trial.labels.sample(frac=1, random_state=trial.seed)
    return trial._replace(labels=labels.set_axis(trial.labels.index))


def _against(steps: Steps) -> Steps:
    return [{**step, "against": True} for step in steps]


def reversed_signs(trial: Trial) -> Steps:
    """The opposite of each sign's first condition."""
    firsts = dict.fromkeys(sign[0] for sign in trial.signs)
    return published(trial._replace(signs=[[c.opposite] for c in firsts]))


def arbitrary(trial: Trial) -> Steps:
    """On random cases of the class, two random attributes: the category, or a bound away from the median."""
    random, steps = np.random.default_rng(trial.seed), []
    for case in random.choice(trial.train.index[trial.labels], ARBITRARY, replace=False):
        values = trial.train.loc[case].dropna()
        names = random.choice(values.index, 2, replace=False)
        steps.append(
            {"argue": case, "because": [own_value(trial.train[name], values[name]) for name in names]}
        )
    return steps


def own_value(column: pd.Series, value: Any, beside: Any = None) -> str:
    """A reason that the value meets. A bound faces away from `beside`, or else from the median."""
    name = quote_name(str(column.name))
    if not pd.api.types.is_numeric_dtype(column):
        return f"{name} = {quote_value(str(value))}"
    return f"{name} {'>=' if value >= (column.median() if beside is None else beside) else '<='} {value}"


EXPERTS: dict[str, Callable[[Trial], Steps]] = {
    "No arguments": lambda trial: [],
    "Published signs": published,
    "Arbitrary arguments": arbitrary,
    "The signs reversed": reversed_signs,
    "Half right, half arbitrary": lambda trial: published(trial)[::2] + arbitrary(trial)[::2],
    "The signs as rules": as_rules,
    "Arbitrary rules": lambda trial: _without_cases(arbitrary(trial)),
    "Rules drawn blind": lambda trial: _without_cases(arbitrary(_shuffled(trial))),
    "Their absence, argued against": denials,
    "Arbitrary arguments against": lambda trial: _against(arbitrary(trial._replace(labels=~trial.labels))),
    "The signs' directions, as vetoes": as_trends,
    "Vetoes on the signs themselves": partial(as_trends, sign=-1),
}


def result(trial: Trial, expert: str, learner: Callable[[], Any] = ABCN2Classifier) -> Result:
    fitted = learner().fit(trial.train, trial.labels, arguments=EXPERTS[expert](trial))
    chances = fitted.predict_proba(trial.test)[:, 1]
    brier = 2 * float(((chances - trial.truth) ** 2).mean())
    return Result(float(roc_auc_score(trial.truth, chances)), brier, len(fitted.rules_))


def results(data: Path, expert: str, learner: Callable[[], Any] = ABCN2Classifier) -> np.ndarray:
    """Settings by the fields of a `Result`, each the mean over its splits."""
    return np.array(
        [np.mean([result(t, expert, learner) for t in own], axis=0) for own in settings(data).values()]
    )


def rules_in_noise(seed: int, method: str = "default") -> int:
    random = np.random.default_rng(seed)
    table, labels = random.normal(size=(150, 20)), random.integers(2, size=150)
    return len(ABCN2Classifier(method=method).fit(table, labels).rules_)


def counting(trial: Trial) -> float:
    return float(roc_auc_score(trial.truth, sum(holding(sign, trial.test) for sign in trial.signs)))


def run(data: Path) -> None:
    if not (tables := available(data, *WITH_SIGNS)):
        return
    found = {
        method: {expert: results(data, expert, partial(ABCN2Classifier, method=method)) for expert in EXPERTS}
        for method in ("default", "thesis")
    }
    rows = []
    for method, by_expert in found.items():
        for expert, figures in by_expert.items():
            (auc, brier, rules), change = figures.mean(axis=0), (figures - by_expert["No arguments"])[:, 0]
            rows.append(
                [method, expert, auc, brier, f"{rules:.1f}", f"{change.mean():+.3f}", f"{change.min():+.3f}"]
            )
    title = counted("Method", len(tables), len(WITH_SIGNS))
    print_table([title, "Arguments", "AUC", "Brier", "Rules", "Change of AUC", "Its worst"], rows)
    shown = list(EXPERTS)[:3]
    print_table(
        ["AUC by table and training size", *shown, "Just counting the signs"],
        (
            [name, *(found["default"][expert][row, 0] for expert in shown), np.mean(list(map(counting, own)))]
            for row, (name, own) in enumerate(settings(data).items())
        ),
    )
