"""Whether probes find a forgotten exception, and what discovery finds, invents and costs. All but PADS is simulated."""

import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml import Study
from abml.audit import audit, discover
from abml.audit.probes import Probe
from benchmarks.sources import PADS, available
from benchmarks.support import best_time, print_table

# Each makes a patient well whom the domain's rules call ill.
EXCEPTIONS = {
    "a rare finding": ("fever == 1", "cough == 1", "vaccinated == 1"),
    "the end of a scale": ("fever == 1", "cough == 1", "age > 84"),
    "two common findings": ("fever == 1", "cough == 1", "sign0 == 1", "sign1 == 0"),
    "two rules at once": ("fever == 1", "cough == 1", "marker > 8"),
}
PLANTED = ({"a = 1", "b = 1"}, {"c = 1", "d = 0", "e = 1"})
RUNS, NOISE_RUNS = 20, 400


class Hunt(NamedTuple):
    found: bool
    judged: int
    before: float  # accuracy on new patients who are exceptions
    after: float
    others_before: float  # on the other new patients
    others_after: float


def study_of(table: pd.DataFrame, folder: Path, target: str = "diagnosis", more: str = "") -> Study:
    table.to_csv(folder / "table.csv", index=False)
    (folder / "study.yaml").write_text(f"data: table.csv\ntarget: {target}\n{more}", encoding="utf-8")
    return Study.open(folder / "study.yaml")


def patients(count: int, signs: int, random: np.random.RandomState) -> pd.DataFrame:
    shares = {"fever": 0.55, "cough": 0.55, "vaccinated": 0.06} | {f"sign{i}": 0.4 for i in range(signs)}
    table = pd.DataFrame({name: random.binomial(1, share, count) for name, share in shares.items()})
    return table.assign(age=random.randint(20, 91, count), marker=random.uniform(0, 10, count).round(1))


def diagnoses(table: pd.DataFrame, exception: tuple[str, ...]) -> np.ndarray:
    ill = table.eval("(fever == 1 and cough == 1) or marker > 8")
    return np.where(ill & ~table.eval(" and ".join(exception)), "ill", "well")


def verdict(probe: Probe, columns: pd.Index, exception: tuple[str, ...]) -> Mapping[str, object]:
    """The scripted expert knows the domain, and sees nothing but the probe."""
    patient = pd.DataFrame([probe.findings]).astype(float).reindex(columns=columns)
    label = str(diagnoses(patient, exception)[0])
    if label == probe.answer:
        return probe.right()
    if patient.eval(" and ".join(exception)).all():
        return probe.wrong(label, exception)
    # The learner slipped elsewhere, such as at a threshold: the expert corrects this one patient.
    return probe.wrong(label, [f"{name} = {value}" for name, value in probe.findings.items()])


def hunt(exception: tuple[str, ...], signs: int, seed: int, folder: Path) -> Hunt:
    """300 learning cases, none of them an exception. The expert judges probes until the first that shows it."""
    random = np.random.RandomState(seed)
    table, new = patients(1000, signs, random), patients(20_000, signs, random)
    table = table[~table.eval(" and ".join(exception))].head(300)
    study = study_of(table.assign(diagnosis=diagnoses(table, exception)), folder)
    rare, truth = new.eval(" and ".join(exception)), diagnoses(new, exception)
    before, found = study.model.predict(new) == truth, False
    for probe in audit(study).probes:
        step = verdict(probe, table.columns, exception)
        study.record(step)
        if found := step.get("because") == exception:
            break
    after = Study.open(study.path).model.predict(new) == truth
    shares = (before[rare].mean(), after[rare].mean(), before[~rare].mean(), after[~rare].mean())
    return Hunt(found, len(study.steps), *shares)


def planted(count: int, seed: int) -> pd.DataFrame:
    """Twelve coin flips and three numbers. The class has probability 0.9 under a planted rule, and else 0.1."""
    random = np.random.RandomState(seed)
    table = pd.DataFrame(random.randint(2, size=(count, 12)), columns=list("abcdefghijkl"))
    table[["x", "y", "z"]] = random.normal(size=(count, 3)).round(2)
    fires = table.eval("(a == 1 and b == 1) or (c == 1 and d == 0 and e == 1)")
    return table.assign(diagnosis=np.where(random.rand(count) < np.where(fires, 0.9, 0.1), "ill", "well"))


def planted_found(study: Study) -> list[bool]:
    found = [set(map(str, r.rule.conditions)) for r in discover(study, conclusion="ill").regularities]
    return [rule in found for rule in PLANTED]


def finds_in_noise(table: pd.DataFrame, seed: int, folder: Path) -> bool:
    shuffled = np.random.RandomState(seed).permutation(table["diagnosis"].to_numpy())
    return bool(discover(study_of(table.assign(diagnosis=shuffled), folder)).regularities)


def _hunts(folder: Path) -> Iterator[list[object]]:
    for name, exception in EXCEPTIONS.items():
        for signs in (4, 30):
            runs = pd.DataFrame([hunt(exception, signs, seed, folder) for seed in range(RUNS)])
            means = runs.mean()
            shifts = [
                f"{means[a]:.3f} to {means[b]:.3f}"
                for a, b in (("before", "after"), ("others_before", "others_after"))
            ]
            yield [name, signs + 5, f"{runs.found.sum()} of {RUNS}", f"{means.judged:.1f}", *shifts]


def _findings(folder: Path) -> Iterator[list[object]]:
    for count in (300, 1000):
        found = np.sum(
            [planted_found(study_of(planted(count, seed), folder)) for seed in range(RUNS)], axis=0
        )
        for rule, times in zip(PLANTED, found, strict=True):
            yield [f"planted rule of {len(rule)} conditions, {count} cases", f"{times} of {RUNS}"]
    for count in (60, 1000):
        times = sum(finds_in_noise(planted(count, seed), seed, folder) for seed in range(NOISE_RUNS))
        yield [f"anything in noise, {count} cases", f"{times} of {NOISE_RUNS}"]


def _timings(folder: Path, tables: dict[str, pd.DataFrame]) -> Iterator[list[object]]:
    for name, table in tables.items():
        study = study_of(table, folder)
        found = discover(study)
        seconds = [best_time(partial(discover, study)), best_time(partial(audit, study))]
        yield [name, len(table), f"{sum(found.tried):,}", len(found.regularities), *seconds]


def run(data: Path) -> None:
    tables = {}
    if available(data, PADS):
        tables["PADS"] = pd.read_csv(data / PADS.place).drop(columns="id")
    tables["simulated"] = planted(100_000, 0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(
            ["Table", "Cases", "Rules tried", "Found", "Discovery (s)", "Audit (s)"], _timings(folder, tables)
        )
        print_table(["Discovery of", "Runs"], _findings(folder))
        header = ["Exception", "Attributes", "Found", "Probes judged", "Accuracy on exceptions", "On others"]
        print_table(header, _hunts(folder))
