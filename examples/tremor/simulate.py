"""A simulated tremor cohort. No row is a real patient, and nothing here is clinical evidence.

The attributes, their shares of gaps and the class sizes follow Groznik's thesis. How often each sign occurs
is invented from textbook tendencies, with enough overlap that the classes are not easy to tell apart.

    python simulate.py 7 > patients.csv
"""

import sys
from collections.abc import Mapping

import numpy as np
import pandas as pd

CLASS_SIZES = {"ET": 50, "PT": 41, "MT": 23}
SIDES = ("left", "right")
SPIRALS = tuple(f"{task}_{side}" for task in ("bare", "template") for side in SIDES)

# Per sign: description, share of gaps, and its chance from neither, essential and Parkinsonian disease.
LIMB_SIGNS = {
    "bradykinesia": ("Slowness of movement", 0.04, 0.03, 0.03, 0.97),
    "hypokinesia": ("Reduced range of movement", 0.45, 0.15, 0.05, 0.40),
    "resting_tremor_up": ("Resting tremor of the arm", 0.05, 0.05, 0.18, 0.78),
    "postural_tremor_up": ("Postural tremor of the arm", 0.09, 0.03, 0.95, 0.20),
    "kinetic_tremor_up": ("Kinetic tremor of the arm", 0.11, 0.15, 0.50, 0.30),
    "rigidity_up": ("Rigidity of the arm", 0.06, 0.08, 0.06, 0.85),
    "rigidity_low": ("Rigidity of the leg", 0.81, 0.08, 0.02, 0.50),
}
# Per measure of a spiral: description, and its shares of gaps in the order of SPIRALS.
SPIRAL_MEASURES = {
    "harmonics": ("Harmonics in the spectrum", (0.08, 0.10, 0.08, 0.09)),
    "peak_amplitude": ("Height of the tremor's spectral peak", (0.29, 0.33, 0.48, 0.46)),
    "frequency_range": ("Frequency range of the tremor", (0.21, 0.14, 0.43, 0.46)),
    "radius_angle": ("Reading of the radius-angle graph", (0.18, 0.10, 0.39, 0.40)),
    "speed_time": ("Reading of the speed-time graph", (0.17, 0.07, 0.38, 0.47)),
}
SINGLE_ATTRIBUTES = {
    "age": ("Age at examination", 0.05),
    "sex": ("Sex", 0.0),
    "education": ("Level of education", 0.10),
    "alcohol_response": ("Tremor eases with alcohol", 0.77),
    "family_history": ("Tremor in the family", 0.25),
    "gait": ("Gait", 0.70),
    "disease_duration": ("Duration of the disease", 0.46),
    "tremor_duration": ("Duration of the tremor", 0.12),
    "tremor_start": ("Side on which the tremor began", 0.39),
    "neck_tremor": ("Tremor of the neck", 0.09),
    "neck_rigidity": ("Rigidity of the neck", 0.85),
    "spiral_reading": ("Overall reading of the spirals", 0.09),
}


def simulate(seed: int, sizes: Mapping[str, int] = CLASS_SIZES) -> pd.DataFrame:
    random = np.random.RandomState(seed)
    diagnoses = random.permutation([name for name, size in sizes.items() for _ in range(size)]).tolist()
    rows = [_Patient(diagnosis, random).row() for diagnosis in diagnoses]
    return pd.DataFrame(
        rows, index=pd.Index([f"E{n + 1}" for n in range(len(rows))], name="id")
    ).convert_dtypes()


class _Patient:
    """Mixed tremor is both diseases at once. Either tends to show on one side more than on the other."""

    def __init__(self, diagnosis: str, random: np.random.RandomState) -> None:
        self.diagnosis, self.random = diagnosis, random
        self.essential, self.parkinsonian = diagnosis != "PT", diagnosis != "ET"
        self.worse_side = SIDES[random.randint(2)]

    def row(self) -> dict[str, object]:
        return {**self._history(), **self._limbs(), **self._spirals(), "diagnosis": self.diagnosis}

    def _chance(self, probability: float) -> bool:
        return bool(self.random.random_sample() < probability)

    def _shows(self, anyway: float, essential: float, parkinsonian: float) -> bool:
        return self._chance(
            1 - (1 - anyway) * (1 - essential * self.essential) * (1 - parkinsonian * self.parkinsonian)
        )

    def _reading(self, clarity: float) -> str:
        """A spiral reader sees one pattern at most, and is sometimes wrong."""
        weights = np.array([0.08 + clarity * self.essential, 0.08 + clarity * self.parkinsonian, 0.3])
        return str(self.random.choice(["essential", "parkinsonian", "neither"], p=weights / weights.sum()))

    def _history(self) -> dict[str, object]:
        random = self.random
        age = int(np.clip(random.normal(69 if self.parkinsonian else 65, 10), 30, 90))
        tremor_years = int(min(1 + random.gamma(1.6, 7 if self.essential else 4), age - 12))
        both_sides = self._chance({"ET": 0.55, "PT": 0.06, "MT": 0.25}[self.diagnosis])
        values = {
            "age": age,
            "sex": ("female", "male")[self._chance(0.55)],
            "education": random.randint(1, 6),
            "alcohol_response": _yes(self._shows(0.1, 0.55, 0)),
            "family_history": _yes(self._shows(0.15, 0.45, 0)),
            "gait": ("normal", "parkinsonian")[self._shows(0.08, 0, 0.6)],
            "disease_duration": tremor_years + random.poisson(1.2 if self.parkinsonian else 0.3),
            "tremor_duration": tremor_years,
            "tremor_start": "both" if both_sides else self.worse_side,
            "neck_tremor": _yes(self._shows(0.04, 0.25, 0.02)),
            "neck_rigidity": _yes(self._shows(0.08, 0, 0.45)),
            "spiral_reading": self._reading(0.35),
        }
        return {
            name: None if self._chance(SINGLE_ATTRIBUTES[name][1]) else value
            for name, value in values.items()
        }

    def _limbs(self) -> dict[str, object]:
        row: dict[str, object] = {}
        for sign, (_, gaps, *chances) in LIMB_SIGNS.items():
            present, examined = self._shows(*chances), not self._chance(gaps)
            on_both = self._chance(0.3 if chances[1] > chances[2] else 0.15)
            for side in SIDES:
                shown = present and (side == self.worse_side or on_both)
                score = shown * (1 + self.random.binomial(2, 0.35 if side == self.worse_side else 0.1))
                row[f"{sign}_{side}"] = score if examined else None
        return row

    def _spirals(self) -> dict[str, object]:
        row: dict[str, object] = {}
        random, harmonics = self.random, self._shows(0.02, 0.8, 0)
        telling = SPIRALS[random.randint(len(SPIRALS))]
        for position, spiral in enumerate(SPIRALS):
            values = {
                "harmonics": _yes(harmonics and (spiral == telling or self._chance(0.1))),
                "peak_amplitude": round(random.lognormal(1 + 0.3 * self.essential, 0.8), 1),
                "frequency_range": round(max(1, random.normal(4.6 + 0.7 * self.essential, 1.6)), 1),
                "radius_angle": self._reading(0.08),
                "speed_time": self._reading(0.08),
            }
            for measure, value in values.items():
                row[f"{spiral}_{measure}"] = (
                    None if self._chance(SPIRAL_MEASURES[measure][1][position]) else value
                )
        return row


def _yes(present: bool) -> str:
    return "yes" if present else "no"


def attribute_notes() -> dict[str, dict[str, str]]:
    """Descriptions and units, as a study file states them."""
    notes = {name: {"description": description} for name, (description, _) in SINGLE_ATTRIBUTES.items()}
    for name in ("age", "disease_duration", "tremor_duration"):
        notes[name]["unit"] = "years"
    for sign, (description, *_) in LIMB_SIGNS.items():
        notes |= {f"{sign}_{side}": {"description": f"{description}, {side}"} for side in SIDES}
    for spiral in SPIRALS:
        task, side = spiral.replace("bare", "freehand").split("_")
        for measure, (description, _) in SPIRAL_MEASURES.items():
            unit = {"unit": "Hz"} if measure == "frequency_range" else {}
            notes[f"{spiral}_{measure}"] = {"description": f"{description}, {task}, {side}", **unit}
    return notes


if __name__ == "__main__":
    simulate(int(sys.argv[1]) if len(sys.argv) > 1 else 0).to_csv(sys.stdout, lineterminator="\n")
