"""The spiral models on the public recordings, and the quality and speed of marking."""

import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold

from abml import ABCN2Classifier
from abml.series.attributes import RELATIVE
from abml.series.manifest import Manifest
from abml.series.marking import mark
from abml.series.people import Features, Person, measure, spiral_features, split_name
from abml.series.recordings import read_recordings
from abml.series.screening import learn_screening
from benchmarks.sources import SPIRALS, available
from benchmarks.support import best_time, print_table

TESTS = ["template", "blinking"]
ADDED = ("errspan", "wobble", "slowshare")  # chosen with these recordings in sight
TABLE_5_16 = [(0.5, 0.25, 0.989), (0.5, 0.5, 0.962), (0.1, 0.25, 0.939), (0.9, 0.25, 0.997)]
Recordings = dict[str, dict[str, np.ndarray]]  # by id, then by test
Learner = Callable[[pd.DataFrame, pd.Series, pd.DataFrame], np.ndarray]


def public_manifest(data: Path) -> Manifest:
    paths = sorted((data / "spirals").rglob("*.txt"))
    diagnoses = {path.stem: path.parent.name for path in paths}
    files = {path.stem: dict.fromkeys(TESTS, path) for path in paths}
    return Manifest(files, pd.DataFrame({"diagnosis": diagnoses}), data / "spirals")


def at_rate(points: np.ndarray, hertz: float) -> np.ndarray:
    """By plain linear interpolation, pen lifts included, as another program would do it."""
    if not len(points):
        return points
    clock = np.append(0, np.cumsum(np.maximum(np.diff(points[:, 2]), 1)))
    ticks = np.arange(0, clock[-1], 1000 / hertz)
    return np.column_stack(
        [np.interp(ticks, clock, points[:, 0]), np.interp(ticks, clock, points[:, 1]), ticks]
    )


def screening(known: pd.DataFrame, labels: pd.Series, new: pd.DataFrame) -> np.ndarray:
    return learn_screening(known, labels).predict_proba(new)["parkinson"].to_numpy()


def abcn2(known: pd.DataFrame, labels: pd.Series, new: pd.DataFrame, method: str = "default") -> np.ndarray:
    return ABCN2Classifier(method=method).fit(known, labels == "parkinson").predict_proba(new)[:, 1]


def forest(known: pd.DataFrame, labels: pd.Series, new: pd.DataFrame) -> np.ndarray:
    return RandomForestClassifier(random_state=0).fit(known, labels == "parkinson").predict_proba(new)[:, 1]


def cross_validate(
    learner: Learner, measured: pd.DataFrame, features: Features, repeats: int = 10
) -> tuple[float, float]:
    """Mean AUC and balanced accuracy of the pooled predictions of 5 folds. No group is split."""
    measured = measured.dropna(how="all")
    labels, groups = features.passed["diagnosis"][measured.index], features.groups[measured.index]
    ill, scores = (labels == "parkinson").to_numpy(), []
    for seed in range(repeats):
        chances = np.zeros(len(labels))
        for known, new in StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(
            measured, ill, groups
        ):
            chances[new] = learner(measured.iloc[known], labels.iloc[known], measured.iloc[new])
        scores.append((roc_auc_score(ill, chances), balanced_accuracy_score(ill, chances > 0.5)))
    auc, balanced = np.mean(scores, axis=0).tolist()
    return auc, balanced


def without_added(measured: pd.DataFrame) -> pd.DataFrame:
    return measured[[name for name in measured if split_name(name)[1].removesuffix(RELATIVE) not in ADDED]]


def recordings_of(manifest: Manifest) -> Recordings:
    return {case: read_recordings(files[TESTS[0]], TESTS) for case, files in manifest.files.items()}


def remeasured(recordings: Recordings, change: Callable[[np.ndarray], np.ndarray]) -> Features:
    people = (
        (case, Person.of({test: change(points) for test, points in tests.items()}))
        for case, tests in recordings.items()
    )
    return measure(people, TESTS, pd.DataFrame())


def rescaled(recordings: Recordings) -> Features:
    """Each drawing in a unit of its own, from a hundredth to a hundred times the tablet's."""
    random = np.random.RandomState(0)
    return remeasured(recordings, lambda points: points * [*[10 ** random.uniform(-2, 2)] * 2, 1])


def _variants(recordings: Recordings, features: Features) -> Iterator[tuple[str, Features]]:
    yield "As recorded", features
    yield "Each rescaled at random", rescaled(recordings)
    for hertz in (60, 111, 142, 200):
        yield f"All resampled to {hertz} Hz", remeasured(recordings, partial(at_rate, hertz=hertz))
    steps = {case: np.diff(tests["template"][:, 2]) for case, tests in recordings.items()}
    quick = [case for case, step in steps.items() if len(step) and np.median(step) == 7]
    yield (
        f"Only the {len(quick)} people recorded at 142 Hz",
        replace(features, measured=features.measured.loc[quick]),
    )


def _on_another_device(points: np.ndarray, pixel: float) -> np.ndarray:
    """Simulated: at 60 Hz, and in whole pixels that are `pixel` of the tablet's wide."""
    points = at_rate(points, 60)
    return np.column_stack([(points[:, :2] / pixel).round(), points[:, 2]])


def _moved(other: pd.DataFrame, known: pd.DataFrame, labels: pd.Series, new: pd.DataFrame) -> np.ndarray:
    """Learns from the recordings as they are, and answers the left-out people's from another device."""
    return screening(known, labels, other.loc[new.index])


def _device_rows(recordings: Recordings, table: pd.DataFrame, features: Features) -> Iterator[list[object]]:
    for pixel in (0.2, 1, 2, 4):
        other = remeasured(recordings, partial(_on_another_device, pixel=pixel)).measured
        yield [str(pixel), *cross_validate(partial(_moved, other), table, features)]


def best_ratios(series: np.ndarray, omega: float, most: int) -> np.ndarray:
    """Each row's best contribution / cost for RMSE, over every set of at most `most` points."""
    size = series.shape[1]
    sets = (np.arange(1, 2**size, dtype=np.uint32)[:, None] >> np.arange(size, dtype=np.uint32)) & 1 == 1
    sets = sets[sets.sum(axis=1) <= most]
    costs, length = np.zeros(len(sets)), np.zeros(len(sets))
    for inside in [*sets.T, np.zeros(len(sets), dtype=bool)]:
        costs += ~inside * (omega * length + (1 - omega) * np.log2(1 + length))
        length = (length + 1) * inside
    left = (~sets).astype(float)
    return np.array([((np.sqrt(row.mean()) - np.sqrt(left @ row / size)) / costs).max() for row in series**2])


def _marking_rows() -> Iterator[list[object]]:
    series = np.random.RandomState(0).uniform(-1.5, 1.5, (300, 20))
    for omega, share, thesis in TABLE_5_16:
        best = best_ratios(series, omega, int(20 * share) + 1)
        default, greedy = (
            np.array([mark(row, omega=omega, share=share, greedy=way).ratio for row in series]) / best
            for way in (False, True)
        )
        yield [str(omega), f"{share:.0%}", default.mean(), default.min(), greedy.mean(), thesis]


def _processor_time(work: Callable[[], object]) -> float:
    """The least of three runs. Unlike the clock, it does not count waiting for other programs."""
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def _measuring_speed(manifest: Manifest) -> list[object]:
    paths = [files[TESTS[0]] for files in manifest.files.values()]
    reading = _processor_time(lambda: [pd.read_csv(path, sep=";", header=None) for path in paths])
    work: Callable[[], object] = partial(spiral_features, manifest)
    task = f"Attributes of {len(paths)} people"
    return [task, best_time(work), _processor_time(work), "pandas, only reading the files", reading]


def _marking_speeds() -> Iterator[list[object]]:
    random = np.random.RandomState(0)
    for name, series in (
        ("a random walk", random.normal(size=2500).cumsum()),
        ("a steady tremor", np.sin(np.arange(2500) * 0.38)),
    ):
        work, task = partial(mark, series, omega=0.9), f"Marking 2,500 points of {name}, ω 0.9"
        greedy = _processor_time(partial(mark, series, omega=0.9, greedy=True))
        yield [task, best_time(work, 10), _processor_time(work), "the greedy search", greedy]


def _compare_models(manifest: Manifest) -> None:
    features, recordings = spiral_features(manifest), recordings_of(manifest)
    variants = {name: found.portable().measured for name, found in _variants(recordings, features)}
    cautious = {name: without_added(table) for name, table in variants.items()}
    with_added = dict(list(variants.items())[:2])
    for title, tables in (("Recordings", cautious), (f"With {', '.join(ADDED)}", with_added)):
        print_table(
            [title, "Screening AUC", "Balanced accuracy", "ABCN2 AUC", "Balanced accuracy"],
            (
                [name, *cross_validate(screening, table, features), *cross_validate(abcn2, table, features)]
                for name, table in tables.items()
            ),
        )
    header = ["The other device's pixel, in the tablet's", "Screening AUC", "Balanced accuracy"]
    print_table(header, _device_rows(recordings, cautious["As recorded"], features))
    peer = cross_validate(forest, cautious["As recorded"], features, 4)
    thesis = cross_validate(partial(abcn2, method="thesis"), cautious["As recorded"], features, 4)
    rows = [["Random forest", *peer], ["ABCN2, thesis", *thesis]]
    print_table(["Peer, as recorded", "AUC", "Balanced accuracy"], rows)


def run(data: Path) -> None:
    speeds = []
    if available(data, SPIRALS):
        manifest = public_manifest(data)
        _compare_models(manifest)
        speeds.append(_measuring_speed(manifest))
    speeds.extend(_marking_speeds())
    print_table(["ω", "Share", "Default: mean", "Worst", "Greedy: mean", "The thesis"], _marking_rows())
    print_table(["Task", "Seconds", "Processor seconds", "Peer", "Its processor seconds"], speeds)
