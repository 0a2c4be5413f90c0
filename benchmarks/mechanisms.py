"""What each mechanism of the default learner is worth: the figures with it switched off."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from abml import ABCN2Classifier
from abml.errors import AbmlWarning
from abml.learn.constants import Constants
from benchmarks import knowledge, simulated_expert, sources, tremor, truth, welfare
from benchmarks.peers import ours
from benchmarks.scoring import Problem, class_problems, mean_scores, score
from benchmarks.support import print_table

NEVER = 1e6
SWITCHES: dict[str, dict[str, Any]] = {
    "Waves beyond the first": {"cases_a_wave": NEVER},
    "Heavy tails": {"tails": NEVER},
    "Shrinking what tells nothing alone": {"irrelevant_scale": 1.0},
    "Calibration on cases left out": {"calibration_scale": 1e-3},
    "Searched rules": {"search_margin": NEVER},
    "Tempering their evidence": {"tempering": 1.0},
    "Odds on one strong rule": {"one_rule_discount": 0.0},
    "Flawless rules alone": {"flawless_evidence": NEVER},
    "Trust by the record": {"sound_shares": (1 - 1e-6,)},
    "A mean weight for reasons": {"reason_weight": 0.0},
    "Argued rules weighed freely": {"argued_cost": NEVER},
    "Adding to an argument": {"extend_arguments": False},
    "Decisive rules": {"decisive_cases": NEVER},
    "The labels' share": {"labels_share": 0.0},
    "Matching each effect": {"matching": 0.0},
    "Price of noise": {"noise_price": 0.0},
    "Price of size": {"size_penalty": 0.0},
    "Price of many arguments": {"crowding_arguments": NEVER},
    "Steadiness": {"familiar_price": 2.0, "newcomer_price": 2.0},
    "Price of a doubtful direction": {"contrary_price": 1.0},
    "Price of a doubtful attribute": {"doubtful_price": 0.0},
    "Price of a third threshold": {"third_cut_price": 0.0, "few_cases_cut_price": 0.0},
}
OF_THE_LOOP = ("AUC before", "With two", "Conditions", "On decoys", "Churn")


class Material(NamedTuple):
    """The arguments are made once, with nothing switched off."""

    data: Path
    sittings: list[tuple[simulated_expert.Cohorts, int, simulated_expert.Steps]]
    problems: list[Problem]
    cohorts: list[tremor.Argued]

    @classmethod
    def of(cls, data: Path) -> "Material":
        tables = list(simulated_expert.public(data, simulated_expert.IN_VIEW)) or simulated_expert.bundled()
        seeds = range(simulated_expert.SPLITS)
        in_view = [table for table in sources.ELEVEN if table.name not in simulated_expert.OUT_OF_SIGHT]
        return cls(
            data,
            [(one, seed, simulated_expert.argued(one, seed)) for one in tables for seed in seeds],
            class_problems(data, sources.available(data, *sources.TWELVE, *in_view)),
            [tremor.argued(seed, tremor.COHORT_SIZES[1]) for seed in tremor.COHORTS[:10]],
        )


def figures(switch: dict[str, Any], material: Material) -> dict[str, float]:
    """By the title of their column. One that needs an absent table is left out."""
    warnings.simplefilter("ignore", AbmlWarning)  # a worker does not inherit that
    with patch("abml.learn.learner.Constants", lambda: Constants(**switch)):
        loop = pd.DataFrame(simulated_expert.figures(*sitting) for sitting in material.sittings).mean()
        found = {title: loop[title] for title in OF_THE_LOOP}
        if knowledge.settings(material.data):
            found["Arbitrary: AUC"] = knowledge.results(material.data, "Arbitrary arguments")[:, 0].mean()
        if material.problems:
            scores = mean_scores(score(ours, problem) for problem in material.problems)
            found |= {"Tables: Brier": scores.brier, "Their conditions": scores.conditions}
        planted = [truth.few_rules(seed) for seed in range(30)]
        found["Planted: conditions"] = np.mean(
            [truth.size(ABCN2Classifier().fit(*run[:2])) for run in planted]
        )
        found["One step: rules"] = np.mean(
            [len(ABCN2Classifier().fit(*truth.one_step(s)).rules_) for s in range(30)]
        )
        found["Flawless: conditions"] = np.mean(
            [truth.size(ABCN2Classifier().fit(*truth.flawless(s))) for s in range(30)]
        )
        found["Half argued: stated"] = np.mean([truth.is_completed(seed) for seed in range(60)])
        found["Noise: rules"] = np.mean([knowledge.rules_in_noise(seed) for seed in range(100)])
        found["Tremor: Brier"] = np.mean([tremor.brier(cohort) for cohort in material.cohorts])
        found["Its rules"] = np.mean([cohort.size for cohort in material.cohorts])
        if not sources.WELFARE.lacks(material.data):
            found["Welfare"] = np.mean(
                [welfare.accuracies(material.data, s, stated=False)[3:] for s in range(3)]
            )
    return found


def rows(data: Path) -> Iterator[list[str]]:
    """The header comes first, since its columns depend on the tables at hand."""
    material = Material.of(data)
    jobs = (delayed(figures)(switch, material) for switch in ({}, *SWITCHES.values()))
    results = Parallel(-1, return_as="generator")(jobs)
    base = next(results)
    is_fine = {title: any(word in title for word in ("AUC", "two", "Brier", "Welfare")) for title in base}
    places = {title: 3 if is_fine[title] else 2 if base[title] < 2 else 1 for title in base}
    yield ["Switched off", *base]
    yield ["Nothing", *(f"{base[title]:.{places[title]}f}" for title in base)]
    for name, found in zip(SWITCHES, results, strict=True):
        changes = ((found[title] - base[title], places[title]) for title in base)
        yield [
            name,
            *(f"{change:+.{digits}f}" if round(change, digits) else "" for change, digits in changes),
        ]


def run(data: Path) -> None:
    lines = rows(data)
    print_table(next(lines), lines)
