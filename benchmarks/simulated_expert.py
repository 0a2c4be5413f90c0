"""The whole loop with a simulated expert: what ten critical cases do to the rules.

A small cohort is learned from. Half of the other cases are the expert's experience, and the rest test the rules.
"""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from abml import ABCN2Classifier, Study
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.model import Model
from benchmarks import sources
from benchmarks.scoring import counted
from benchmarks.support import print_table
from examples.tremor.simulate import CLASS_SIZES, simulate

SPLITS, ARGUMENTS, OFFERS, DECOYS = 10, 10, 20, 10
BELIEF = 3.0  # standard deviations from chance, at which the expert believes in a sign
# By the name of a public table, the number of cases to learn from.
IN_VIEW = {
    "cervical_spine": 150,
    "abdominal_injury": 60,
    "appendicitis": 60,
    "adult_sample": 80,
    "crx": 60,
    "spambase": 60,
    "magic": 80,
    "yeast": 100,
}
OUT_OF_SIGHT = {"flare": 150, "phoneme": 80, "satimage": 100}

Steps = list[dict[str, Any]]


class Cohorts(NamedTuple):
    """A table, which cases are ill, and how many are learned from."""

    table: pd.DataFrame
    ill: pd.Series
    size: int

    @classmethod
    def of(cls, table: pd.DataFrame, ill: Any, size: int) -> "Cohorts":
        """Columns and categories are numbered, so that a reason needs no quotes."""
        table = table.set_axis([f"a{at}" for at in range(table.shape[1])], axis=1).reset_index(drop=True)
        table = table.astype(dict.fromkeys(table.select_dtypes("number"), float))
        for name in table.select_dtypes(exclude="number"):
            table[name] = "v" + table[name].rank(method="dense").astype("Int64").astype("str")
        return cls(table, pd.Series(np.asarray(ill)), size)

    def split(self, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows to learn from, those of the expert's experience, and those to test on."""
        rows = np.arange(len(self.ill))
        cohort, others = train_test_split(rows, train_size=self.size, stratify=self.ill, random_state=seed)
        return cohort, *train_test_split(others, train_size=0.5, stratify=self.ill[others], random_state=seed)


class Sign(NamedTuple):
    strength: float
    reason: str
    for_ill: bool
    holds: pd.Series


def believed_signs(cohorts: Cohorts, experience: np.ndarray) -> list[Sign]:
    """The strongest first. Each attribute that the expert believes in gives one for the ill and one for the well."""
    signs = []
    for name, column in cohorts.table.items():
        seen = column[experience].dropna()
        ill = cohorts.ill[seen.index]
        if seen.nunique() < 2 or min(ill.sum(), (~ill).sum()) < 3:
            continue
        if pd.api.types.is_numeric_dtype(column):
            cuts = set(seen.quantile([0.1, 0.25, 0.5, 0.75, 0.9], interpolation="lower")) - {seen.max()}
            options = {f"{name} > {cut}": column > cut for cut in sorted(cuts) or [seen.min()]}
            options |= {f"{name} <= {cut}": column <= cut for cut in sorted(cuts) or [seen.min()]}
        else:
            options = {f"{name} = {value}": column == value for value in sorted(seen.unique())}
        z = pd.Series(
            {text: holds[seen.index].corr(ill) * len(seen) ** 0.5 for text, holds in options.items()}
        )
        if (strength := z.abs().max()) > BELIEF:
            best = {True: z.idxmax(), False: z.idxmin()}
            signs += [Sign(strength, text, side, options[text]) for side, text in best.items()]
    return sorted(signs, key=lambda sign: -sign.strength)


def argued(cohorts: Cohorts, seed: int) -> Steps:
    """For each critical case, its strongest sign that has not led an argument yet, and its strongest other one."""
    cohort, experience, _ = cohorts.split(seed)
    signs, steps = believed_signs(cohorts, experience), Steps()
    with tempfile.TemporaryDirectory() as folder:
        cohorts.table.assign(ill=cohorts.ill).iloc[cohort].to_csv(
            Path(folder) / "cases.csv", index_label="id"
        )
        (path := Path(folder) / "study.yaml").write_text("data: cases.csv\nid: id\ntarget: ill\n")
        study = Study.open(path)
        for _ in range(OFFERS):
            if len(steps) == ARGUMENTS or not (offered := study.critical_cases()):
                break
            row = int(offered[0].case)
            true = [sign.reason for sign in signs if sign.for_ill == cohorts.ill[row] and sign.holds[row]]
            if lead := next((r for r in true if r not in [step["because"][0] for step in steps]), None):
                steps.append({"argue": row, "because": [lead, *(r for r in true if r != lead)][:2]})
            study.record(steps[-1] if lead else {"skip": row})
    return steps


def figures(cohorts: Cohorts, seed: int, steps: Steps) -> dict[str, float]:
    """By the title of their column."""
    (cohort, _, test), table, random = cohorts.split(seed), cohorts.table, np.random.default_rng(seed)

    def learned(steps: Steps, table: pd.DataFrame = table, **settings: Any) -> Model:
        return (
            ABCN2Classifier(**settings).fit(table.iloc[cohort], cohorts.ill[cohort], arguments=steps).model_
        )

    def auc(model: Model) -> float:
        return roc_auc_score(
            cohorts.ill[test], model.probabilities(model.truth(model.prepare(table.iloc[test])))[:, 1]
        )

    models = [learned(steps[:count]) for count in range(len(steps) + 1)]
    named = [
        {reason.split()[0] for step in steps[: at + 1] for reason in step["because"]}
        for at in range(len(steps))
    ]
    churn = [
        len((old.used ^ new.used) - said) for (old, new), said in zip(pairwise(models), named, strict=True)
    ]
    copied = random.choice(table.columns, DECOYS)
    padded = table.assign(
        **{f"decoy{at}": random.permutation(table[name].to_numpy()) for at, name in enumerate(copied)}
    )
    firm = [str(rule) for rule in learned([], padded).rules if rule.firm]
    return {
        "AUC before": auc(models[0]),
        "With one reason": auc(learned([{**step, "because": step["because"][:1]} for step in steps])),
        "With two": auc(models[-1]),
        "Conditions": sum(len(rule.conditions) for rule in models[-1].rules),
        "Wrong way": wrong_way(models[-1], table.iloc[test], cohorts.ill[test]),
        "On decoys": sum("decoy" in str(rule) for rule in learned(steps, padded).rules),
        "Churn": float(np.mean(churn)) if churn else np.nan,
        "By seed": len(models[-1].used ^ learned(steps, seed=1).used),
        "Firm": len(firm),
        "Firm on decoys": sum("decoy" in text for text in firm),
    }


def wrong_way(model: Model, table: pd.DataFrame, ill: pd.Series) -> int:
    """How many rules point the other way when their weights are fitted to these cases."""
    if not model.rules:
        return 0
    truth = model.truth(model.prepare(table)).T
    met = pd.DataFrame(truth == TRUE, dtype=float).mask(truth == UNKNOWN)
    weights = LogisticRegression(C=9).fit((met - met.mean()).fillna(0), ill).coef_[0]
    return sum(
        bool(weight < 0) == model.supports(rule)[1] for rule, weight in zip(model.rules, weights, strict=True)
    )


def public(data: Path, sizes: dict[str, int]) -> Iterator[Cohorts]:
    """The rarest class stands for the ill."""
    tables = (
        table for table in (*sources.WITH_SIGNS, *sources.TWELVE, *sources.ELEVEN) if table.name in sizes
    )
    for table in sources.available(data, *tables):
        frame = table.read(data)
        labels = frame.pop(table.target(data))
        yield Cohorts.of(frame, labels == labels.value_counts().idxmin(), sizes[table.name])


def bundled() -> Iterator[Cohorts]:
    """Three tables that come with scikit-learn, and simulated patients."""
    table, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    yield Cohorts.of(table, benign == 0, 60)
    table, progression = load_diabetes(return_X_y=True, as_frame=True)
    yield Cohorts.of(table, progression > progression.quantile(2 / 3), 60)
    table, digit = load_digits(return_X_y=True, as_frame=True)
    yield Cohorts.of(table, digit % 2 == 1, 100)
    patients = simulate(1, {name: size * 10 for name, size in CLASS_SIZES.items()})
    yield Cohorts.of(patients.drop(columns="diagnosis"), patients["diagnosis"] != "ET", 60)


def run(data: Path) -> None:
    tuned, unseen = list(public(data, IN_VIEW)), list(public(data, OUT_OF_SIGHT))
    kinds = {
        counted("Eight in view", len(tuned), len(IN_VIEW)): tuned,
        counted("Three out of sight", len(unseen), len(OUT_OF_SIGHT)): unseen,
        "Four that need no download": list(bundled()),
    }
    means = {
        title: pd.DataFrame(
            figures(one, seed, argued(one, seed)) for one in own for seed in range(SPLITS)
        ).mean()
        for title, own in kinds.items()
        if own
    }
    table = pd.DataFrame(means).T
    print_table(["Tables", *table.columns], table.itertuples())
