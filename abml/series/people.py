"""From a manifest to a table of spiral attributes, with a row for each person."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.errors import AbmlError, listing, notify
from abml.series.attributes import (
    HAND_DISTANCE,
    HAND_DISTANCE_MEANING,
    MEANINGS,
    hand_distance,
    spiral_attributes,
)
from abml.series.long_table import beside, rounded
from abml.series.manifest import SUMMARIES, Manifest, is_freehand, is_template, read_manifest, template_pair
from abml.series.recordings import Unusable, read_recordings, resample
from abml.series.spiral import Spiral, fit_spiral


@dataclass(eq=False)
class Person:
    spirals: dict[str, Spiral] = field(default_factory=dict)  # by test
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by test
    fingerprints: set[bytes] = field(default_factory=set)

    @classmethod
    def of(cls, recordings: Mapping[str, np.ndarray]) -> "Person":
        """From rows of x, y and t for each test."""
        person = cls()
        stretches: list[float] = []
        # Other spirals may truly be oval, so a traced one shows best how the tablet stretches.
        for test in sorted(recordings, key=lambda test: (not is_template(test), is_freehand(test))):
            borrows = is_freehand(test) or (not is_template(test) and any(map(is_template, person.spirals)))
            known = float(np.median(stretches or [1.0])) if borrows else None
            try:
                person.spirals[test] = fit_spiral(resample(recordings[test]), known)
            except Unusable as error:
                person.left_out[test] = str(error)
                continue
            stretches += [person.spirals[test].stretch] * (known is None)
            points = np.asarray(recordings[test], dtype=float)
            person.fingerprints.add(hashlib.sha256(points[:, :2].tobytes()).digest())
        return person

    @classmethod
    def read(cls, files: Mapping[str, Path]) -> "Person":
        recordings: dict[str, np.ndarray] = {}
        unread: dict[str, str] = {}
        for path in dict.fromkeys(files.values()):
            tests = [test for test, file in files.items() if file == path]
            try:
                recordings |= read_recordings(path, tests)
            except AbmlError as error:
                unread |= dict.fromkeys(tests, str(error))
        person = cls.of(recordings)
        person.left_out = {test: f"{files[test]}: {why}" for test, why in person.left_out.items()} | unread
        return person

    def attributes(self) -> dict[str, float]:
        """For each test, then across the tests. What cannot be measured is absent or NaN."""
        each = {test: spiral_attributes(spiral) for test, spiral in self.spirals.items()}
        values = {f"{test}_{name}": value for test in each for name, value in each[test].items()}
        if pair := template_pair(list(self.spirals)):
            values[HAND_DISTANCE] = hand_distance(self.spirals[pair[0]], self.spirals[pair[1]])
        for name in MEANINGS:
            if known := [found[name] for found in each.values() if not np.isnan(found[name])]:
                total = np.nan if self.left_out else sum(known)  # a partial sum would look healthier
                summaries = (min(known), max(known), sum(known) / len(known), total)
                values |= {f"{kind}_{name}": v for kind, v in zip(SUMMARIES, summaries, strict=True)}
        return {name: rounded(value) for name, value in values.items()}


@dataclass(frozen=True, eq=False)
class Features:
    """`measured` and `passed` have a row for each id."""

    measured: pd.DataFrame
    passed: pd.DataFrame  # the manifest's other columns
    groups: pd.Series  # the first id of those who share a recording; one group is never split by a fold
    left_out: list[tuple[str, str, str]]  # id, test, reason

    @property
    def frame(self) -> pd.DataFrame:
        return beside(self.passed, self.measured)

    @property
    def attributes(self) -> dict[str, Attribute]:
        return {name: describe(name) for name in self.measured}


def spiral_features(manifest: Manifest | str | os.PathLike[str]) -> Features:
    """Measure every recording that can be measured, and give notice of the others."""
    if not isinstance(manifest, Manifest):
        manifest = read_manifest(Path(manifest))
    people = ((case, Person.read(files)) for case, files in manifest.files.items())
    features = measure(people, manifest.tests, manifest.passed)
    if features.measured.isna().all(axis=None):
        case, test, why = features.left_out[0]
        raise AbmlError(
            f"no recording can be measured; the first ({case}, {test}): {why}", "", str(manifest.path)
        )
    for case, test, why in features.left_out:
        notify(f"{case}, {test} is left out: {why}")
    for _, ids in features.groups.groupby(features.groups, sort=False):
        if len(ids) > 1:
            notify(
                f"{listing(ids.index)} share a recording; keep them on one side of any split (see --groups)"
            )
    return features


def measure(people: Iterable[tuple[str, Person]], tests: list[str], passed: pd.DataFrame) -> Features:
    names = [f"{test}_{name}" for test in tests for name in MEANINGS]
    names += [HAND_DISTANCE] * bool(template_pair(tests))
    names += [f"{kind}_{name}" for kind in SUMMARIES for name in MEANINGS]
    rows, left_out = {}, []
    owners: dict[bytes, str] = {}
    groups: dict[str, str] = {}
    for case, person in people:
        values = person.attributes()
        rows[case] = [values.get(name, np.nan) for name in names]
        left_out += [(case, test, why) for test, why in person.left_out.items()]
        groups[case] = case
        linked = {groups[owners.setdefault(mark, case)] for mark in person.fingerprints}
        if linked - {case}:
            first = next(other for other in groups if other in linked)
            groups = {o: first if g in linked or o == case else g for o, g in groups.items()}
    measured = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="id"), names)
    return Features(measured, passed, pd.Series(groups, measured.index, name="group"), left_out)


def split_name(name: str) -> tuple[str, str] | None:
    """A spiral attribute's test or summary, and its measure; None for any other name."""
    if name == HAND_DISTANCE:
        return "", name
    endings = (measure for measure in MEANINGS if name.endswith(f"_{measure}"))
    return next(((name.removesuffix(f"_{ending}"), ending) for ending in endings), None)


def spiral_words(test: str) -> str:
    if test.startswith("test") and test[4:].isdigit():
        return f"the spiral of test {test[4:]}"
    return f"the {test.replace('_', ' ')} spiral"


def describe(name: str) -> Attribute:
    scope, measure = split_name(name) or ("", name)
    if not scope:
        text = HAND_DISTANCE_MEANING
    elif scope in SUMMARIES:
        text = f"{MEANINGS[measure]}, {SUMMARIES[scope]} of the person's spirals"
    else:
        text = f"{MEANINGS[measure]}, in {spiral_words(scope)}"
    return Attribute(
        name, "number", unit="Hz" * (measure == "peak_freq"), description=text[0].upper() + text[1:]
    )
