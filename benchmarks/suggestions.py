"""What `abml suggest` is worth: on simulated tremor, on public tables, on noise, and in time."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml

from abml import Study
from abml.refine.suggestions import SHOWN, previewed
from benchmarks.sources import PADS, TWELVE, WITH_SIGNS, available
from benchmarks.support import print_table
from benchmarks.tremor import READINGS, STUDY, new_patients
from examples.tremor.expert import DERIVED
from examples.tremor.simulate import simulate

COHORTS, SIZES = range(2000, 2040), {"ET": 26, "PT": 22, "MT": 12}
SPLITS, SHUFFLES = range(1000, 1020), range(1000, 1100)
_PLAIN = "data: cohort.csv\nid: id\ntarget: {}\n"
_PADS = _PLAIN.format("diagnosis") + "components: {essential: [ET, ET+PD], parkinson: [PD, ET+PD]}\n"


class Source(NamedTuple):
    name: str
    frame: pd.DataFrame  # by id
    target: str
    header: str  # of its study file

    def opened(self, folder: Path, frame: pd.DataFrame) -> Study:
        frame.rename_axis("id").to_csv(folder / "cohort.csv")
        (folder / "study.yaml").write_text(self.header, encoding="utf-8")
        return Study.open(folder / "study.yaml")


def tremor(seed: int) -> Source:
    return Source("Simulated tremor", simulate(seed, SIZES), "diagnosis", STUDY + READINGS)


def public(data: Path) -> Iterator[Source]:
    if available(data, PADS):
        yield Source("PADS", PADS.read(data).set_index("id"), "diagnosis", _PADS)
    for table in available(data, *TWELVE):
        yield Source(table.name, table.read(data), "class", _PLAIN.format("class"))
    for table in available(data, *WITH_SIGNS):
        target = yaml.safe_load((data / table.place).with_suffix(".yaml").read_text("utf-8"))["target"]
        yield Source(table.name, table.read(data), target, _PLAIN.format(target))


def figures(study: Study, new: pd.DataFrame) -> np.ndarray:
    """Accuracy and Brier score on new cases, then by the loop's score."""
    chances, score = study.model.predict_proba(new), study.at().score
    assert score
    truth = new[[study.header.target]].astype(str).to_numpy() == chances.columns.to_numpy()
    accuracy = truth[np.arange(len(new)), chances.to_numpy().argmax(axis=1)].mean()
    return np.array([accuracy, ((chances - truth) ** 2).sum(axis=1).mean(), score.accuracy, score.brier])


def gains(study: Study, steps: Iterable[dict[str, object]], new: pd.DataFrame) -> np.ndarray:
    """The number of steps, the accuracy before them, and what they add to each figure."""
    before = figures(study, new)
    for step in steps:
        study.record(step)
    return np.array([len(study.steps), before[0], *(figures(study, new) - before)])


def cells(results: list[np.ndarray]) -> list[object]:
    means, errors = np.mean(results, axis=0), np.std(results, axis=0, ddof=1) / np.sqrt(len(results))
    changes = (f"{mean:+.3f} ± {error:.3f}" for mean, error in zip(means[2:], errors[2:], strict=True))
    return [f"{means[0]:.1f}", means[1], *changes]


def tremor_rows(folder: Path) -> Iterator[list[object]]:
    experts = [{"derive": name, **step} for name, step in DERIVED.items()]
    choices = {
        "The first suggestion": lambda study: study.suggestions()[:1],
        "The first six": lambda study: study.suggestions()[:6],
        "The same, not marked as suggested": lambda study: [
            step | {"suggested": False} for step in study.suggestions()[:6]
        ],
        "The expert's first five": lambda _: experts[:5],
        "All the expert's": lambda _: experts,
    }
    for title, choose in choices.items():
        studies = (source.opened(folder, source.frame) for source in map(tremor, COHORTS))
        yield [title, *cells([gains(study, choose(study), new_patients()) for study in studies])]


def held_out_rows(folder: Path, sources: list[Source]) -> Iterator[list[object]]:
    for source in sources:
        for size in (100, 200) if source.name == "PADS" else (min(200, len(source.frame) * 2 // 3),):
            results = []
            for seed in SPLITS:
                dealt = source.frame.sample(frac=1, random_state=seed).sort_values(
                    source.target, kind="stable"
                )
                train = dealt.index[np.linspace(0, len(dealt) - 1, size).astype(int)]
                study = source.opened(folder, dealt.loc[train].sort_index())
                results.append(gains(study, study.suggestions(), dealt.drop(train)))
            yield [source.name, size, *cells(results)]


def empty_on_noise(folder: Path, source: Source) -> int:
    frame, empty = source.frame.sample(min(len(source.frame), 300), random_state=0), 0
    for seed in SHUFFLES:
        labels = np.random.RandomState(seed).permutation(frame[source.target].to_numpy())
        empty += not source.opened(folder, frame.assign(**{source.target: labels})).suggestions()
    return empty


def sided(cases: int, pairs: int) -> Source:
    """Graded signs on two sides. The class follows the worse side of the first three."""
    random = np.random.RandomState(0)
    grades = random.binomial(3, 0.2, (cases, pairs, 2))
    names = [f"sign{pair}_{side}" for pair in range(pairs) for side in ("left", "right")]
    frame = pd.DataFrame(grades.reshape(cases, -1), columns=names)
    ill = grades[:, :3].max(axis=2).sum(axis=1) + random.normal(0, 0.7, cases) > 3
    return Source("Made up", frame.assign(ill=np.where(ill, "yes", "no")), "ill", _PLAIN.format("ill"))


def time_rows(folder: Path, sources: list[Source]) -> Iterator[list[object]]:
    for source in sources:
        study = source.opened(folder, source.frame)
        study.at().score  # noqa: B018 - the prompt has it already
        start = time.process_time()
        study.suggestions()
        searched, shown = time.process_time(), len(previewed(study, SHOWN))
        shape = len(source.frame), source.frame.shape[1] - 1
        yield [source.name, *shape, shown, f"{searched - start:.2f}", f"{time.process_time() - start:.2f}"]


def run(data: Path) -> None:
    sources = list(public(data))
    changes = ["Taken", "Accuracy before", "Accuracy", "Brier", "The loop's accuracy", "The loop's Brier"]
    with tempfile.TemporaryDirectory() as scratch:
        folder, first = Path(scratch), tremor(COHORTS[0])
        print_table(["Derived attributes", *changes], tremor_rows(folder))
        print_table(["Table", "Cases", *changes], held_out_rows(folder, sources))
        noise = ([source.name, empty_on_noise(folder, source)] for source in (first, *sources))
        print_table(["Shuffled classes", f"Empty lists of {len(SHUFFLES)}"], noise)
        timed = [first, *(s for s in sources if s.name == "PADS"), sided(200, 1000), sided(100_000, 20)]
        header = ["Table", "Cases", "Attributes", "Shown", "The list (CPU s)", "With scores (CPU s)"]
        print_table(header, time_rows(folder, timed))
