"""From a manifest to a table of spiral attributes, with a row for each person."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from abml.data.attributes import Attribute
from abml.errors import AbmlError, listing, notify
from abml.progress import tracked
from abml.series.attributes import (
    DEVICE_BOUND,
    HAND_DISTANCE,
    MEANINGS,
    RELATIVE,
    hand_distance,
    spiral_attributes,
)
from abml.series.long_table import FeatureTable, rounded
from abml.series.manifest import SUMMARIES, Manifest, is_freehand, is_template, read_manifest, template_pair
from abml.series.recordings import Unusable, read_recordings, resample
from abml.series.spiral import Spiral, fit_spiral

_HAND_DISTANCE_MEANING = "Distance (RMSE) between the left and right hand's spirals on the template"
_BETWEEN_HANDS = {
    HAND_DISTANCE: _HAND_DISTANCE_MEANING,
    HAND_DISTANCE + RELATIVE: f"{_HAND_DISTANCE_MEANING}, each in % of its mean radius",
}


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
            if not borrows:
                stretches.append(person.spirals[test].stretch)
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

    @classmethod
    def listed(cls, manifest: Manifest, case: str) -> "Person":
        return cls.of(manifest.points[case]) if manifest.points else cls.read(manifest.files[case])

    def attributes(self) -> dict[str, float]:
        """For each test, then across the tests. What cannot be measured is absent or NaN."""
        each = {test: spiral_attributes(spiral) for test, spiral in self.spirals.items()}
        values = {f"{test}_{name}": value for test in each for name, value in each[test].items()}
        if pair := template_pair(list(self.spirals)):
            left, right = (self.spirals[test] for test in pair)
            values |= {name: hand_distance(left, right, name.endswith(RELATIVE)) for name in _BETWEEN_HANDS}
        for name in MEANINGS:
            if known := [found[name] for found in each.values() if not np.isnan(found[name])]:
                total = np.nan if self.left_out else sum(known)  # a partial sum would look healthier
                summaries = (min(known), max(known), sum(known) / len(known), total)
                values |= {f"{kind}_{name}": v for kind, v in zip(SUMMARIES, summaries, strict=True)}
        return {name: rounded(value) for name, value in values.items()}


@dataclass(frozen=True, eq=False)
class Features(FeatureTable):
    """The spiral attributes of a manifest's people."""

    groups: pd.Series  # the first id of those who share a recording; one group is never split by a fold
    left_out: list[tuple[str, str, str]]  # id, test, reason

    def with_groups(self) -> "Features":
        return replace(self, measured=self.measured.join(self.groups))

    def portable(self) -> "Features":
        """With only the attributes that mean the same on any device."""
        bound = device_bound(self.attributes)
        attributes = {name: attribute for name, attribute in self.attributes.items() if name not in bound}
        return replace(self, measured=self.measured.drop(columns=bound), attributes=attributes)

    def as_json(self) -> dict[str, object]:
        left_out = [{"id": case, "test": test, "reason": why} for case, test, why in self.left_out]
        return super().as_json() | {"left_out": left_out}


def spiral_features(manifest: Manifest | str | os.PathLike[str]) -> Features:
    """Measure every recording that can be measured, and give notice of the others."""
    if not isinstance(manifest, Manifest):
        manifest = read_manifest(Path(manifest))
    cases = tracked(list(manifest.files), "Measuring the drawings")
    people = ((case, Person.listed(manifest, case)) for case in cases)
    features = measure(people, manifest.tests, manifest.passed)
    if features.measured.isna().all(axis=None):
        case, test, why = features.left_out[0]
        cause = f"no recording can be measured; the first ({case}, {test}): {why}"
        raise AbmlError(cause, place=str(manifest.path))
    for case, test, why in features.left_out:
        notify(f"{case}, {test} is left out: {why}")
    for _, ids in features.groups.groupby(features.groups, sort=False):
        if len(ids) > 1:
            advice = "keep them on one side of any split (see --groups)"
            notify(f"{listing(ids.index)} share a recording; {advice}")
    return features


def measure(people: Iterable[tuple[str, Person]], tests: list[str], passed: pd.DataFrame) -> Features:
    names = [f"{test}_{name}" for test in tests for name in MEANINGS]
    if template_pair(tests):
        names += _BETWEEN_HANDS
    names += [f"{kind}_{name}" for kind in SUMMARIES for name in MEANINGS]
    rows, left_out, sharing = {}, [], DisjointSet()
    owners: dict[bytes, str] = {}
    for case, person in people:
        rows[case] = person.attributes()
        left_out += [(case, test, why) for test, why in person.left_out.items()]
        sharing.add(case)
        for fingerprint in person.fingerprints:
            sharing.merge(case, owners.setdefault(fingerprint, case))
    ids = pd.Index(list(rows), name="id")
    measured = pd.DataFrame(list(rows.values()), ids, names, dtype=float)
    groups = ids.to_series(name="group").groupby(ids.map(lambda case: sharing[case])).transform("first")
    return Features(passed, measured, {name: describe(name) for name in names}, groups, left_out)


def split_name(name: str) -> tuple[str, str]:
    """A spiral attribute's test or summary, and its measure. Both are empty for any other name."""
    if name in _BETWEEN_HANDS:
        return "", name
    measure = next((measure for measure in MEANINGS if name.endswith(f"_{measure}")), "")
    return (name.removesuffix(f"_{measure}"), measure) if measure else ("", "")


def device_bound(names: Iterable[str]) -> list[str]:
    """Those of the attributes that depend on the tablet's units or on its sampling rate."""
    return [name for name in names if split_name(name)[1] in DEVICE_BOUND]


def spiral_words(test: str) -> str:
    if test.startswith("test") and test[4:].isdigit():
        return f"the spiral of test {test[4:]}"
    return f"the {test.replace('_', ' ')} spiral"


def describe(name: str) -> Attribute:
    scope, measure = split_name(name)
    if not scope:
        return Attribute(name, "number", description=_BETWEEN_HANDS[name])
    summary = SUMMARIES.get(scope)
    where = f"{summary} of the person's spirals" if summary else f"in {spiral_words(scope)}"
    text, unit = f"{MEANINGS[measure]}, {where}", "Hz" if measure == "peak_freq" else ""
    return Attribute(name, "number", unit=unit, description=text[0].upper() + text[1:])
