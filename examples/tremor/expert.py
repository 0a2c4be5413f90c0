"""A scripted expert for the simulated cohort. Its arguments are model-written, and no clinical evidence.

It knows the thesis's derived attributes and the reasons in its final rules. It sees only what the loop shows:
the critical case and the counter-examples.
"""

from typing import Any

from abml import Study
from examples.tremor.simulate import SIDES, SPIRALS

MOST_REASONS = 3
TOLERATED = 0.1  # the share of counter-examples that it accepts
GRAPHS = [f"{spiral}_{graph}" for spiral in SPIRALS for graph in ("radius_angle", "speed_time")]


def _either_side(sign: str, description: str) -> dict[str, Any]:
    sources = [f"{sign}_{side}" for side in SIDES]
    formula = f"any({', '.join(f'{source} > 0' for source in sources)})"
    return {"as": formula, "replaces": sources, "description": f"{description} on either side"}


def _only(reading: str, other: str) -> dict[str, Any]:
    seen, against = (", ".join(f'{graph} = "{value}"' for graph in GRAPHS) for value in (reading, other))
    return {
        "as": f"any({seen}) and not any({against})",
        "description": f"Only {reading} readings of the graphs",
    }


def _equal_sides(name: str, description: str) -> dict[str, Any]:
    left, right = (name.format(side) for side in SIDES)
    return {"as": f"{left} = {right}", "description": f"{description} equal on both sides"}


_HARMONICS = [f"{spiral}_harmonics" for spiral in SPIRALS]
DERIVED: dict[str, dict[str, Any]] = {
    "bradykinesia": _either_side("bradykinesia", "Slowness of movement"),
    "rigidity_up": _either_side("rigidity_up", "Rigidity of the arm"),
    "resting_tremor_up": _either_side("resting_tremor_up", "Resting tremor of the arm"),
    "postural_tremor_up": _either_side("postural_tremor_up", "Postural tremor of the arm"),
    "harmonics": {
        "as": f"any({', '.join(_HARMONICS)})",
        "replaces": _HARMONICS,
        "description": "Harmonics in any spiral",
    },
    "sim_tremor_start": {
        "as": 'not missing(tremor_start) and tremor_start = "both"',
        "description": "Tremor known to have begun on both sides",
    },
    "spiro_essential_only": _only("essential", "parkinsonian"),
    "spiro_parkinsonian_only": _only("parkinsonian", "essential"),
    "age_at_onset": {
        "as": "age - tremor_duration",
        "description": "Age when the tremor began",
        "unit": "years",
    },
    "years_before_tremor": {
        "as": "disease_duration - tremor_duration",
        "description": "Duration of the disease before the tremor",
        "unit": "years",
    },
    "sim_resting_tremor_up": _equal_sides("resting_tremor_up_{}", "Resting tremor"),
    "sim_postural_tremor_up": _equal_sides("postural_tremor_up_{}", "Postural tremor"),
    "sim_rigidity_up": _equal_sides("rigidity_up_{}", "Rigidity"),
    "sim_bare_speed_time": _equal_sides("bare_{}_speed_time", "Freehand speed-time reading"),
    "sim_bare_radius_angle": _equal_sides("bare_{}_radius_angle", "Freehand radius-angle reading"),
    "sim_template_speed_time": _equal_sides("template_{}_speed_time", "Template speed-time reading"),
    "sim_template_radius_angle": _equal_sides("template_{}_radius_angle", "Template radius-angle reading"),
}

# For each component, the reasons that can open an argument, strongest first, and those that only narrow one.
OPENERS = {
    "EMT": {
        "bradykinesia = false": "no slowness on either side",
        "harmonics = true": "harmonics in the spirals",
        "postural_tremor_up = true": "postural tremor",
        "spiral_reading = essential": "the spirals read as essential",
    },
    "PMT": {
        "bradykinesia = true": "slowness of movement",
        "rigidity_up = true": "rigidity of an arm",
        "resting_tremor_up = true": "tremor at rest",
        "spiral_reading = parkinsonian": "the spirals read as Parkinsonian",
    },
}
QUALIFIERS = {
    "EMT": {
        "family_history = yes": "tremor in the family",
        "neck_tremor = yes": "neck tremor",
        "sim_tremor_start = true": "onset on both sides",
        "rigidity_up = false": "no rigidity",
        "spiro_parkinsonian_only = false": "not all readings Parkinsonian",
    },
    "PMT": {
        "harmonics = false": "no harmonics",
        "sim_tremor_start = false": "onset not on both sides",
        "spiro_essential_only = false": "not all readings essential",
    },
}


class ScriptedExpert:
    def __init__(self, study: Study, by: str = "scripted expert") -> None:
        self.study, self.by = study, by
        # It can examine a patient for a sign before the study has an attribute for it.
        self.signs = study.cases
        for name in DERIVED.keys() - set(self.signs):
            self.signs[name] = study.preview({"derive": name, **DERIVED[name]}).state.task.cases.frame()[name]

    def run(self, most_cases: int) -> int:
        """Answer the loop's first critical case, again and again. Returns how many there were."""
        for answered in range(most_cases):
            critical = self.study.critical_cases(1)
            if not critical:
                return answered
            self.answer(critical[0].case, critical[0].explain)
        return most_cases

    def answer(self, case: str, conclusions: tuple[str, ...]) -> None:
        if not [conclusion for conclusion in conclusions if self.argue(case, conclusion)]:
            self.study.record({"skip": case, "note": "No new reason to give.", "by": self.by})

    def argue(self, case: str, conclusion: str, opener: str = "") -> bool:
        """Give the strongest reason that makes a new argument, and narrow it against counter-examples."""
        words = OPENERS[conclusion] | QUALIFIERS[conclusion]
        true = [reason for reason in words if self._holds(reason, case)]
        made = [
            set(map(str, a.because)) for _, a in self.study.state.task.arguments if a.conclusion == conclusion
        ]
        for first in [opener] if opener else [reason for reason in true if reason in OPENERS[conclusion]]:
            step, shown = {"argue": case, "for": conclusion, "because": [first]}, []
            because = [first]
            while True:
                self.derive(because[-1].split()[0])
                step["because"] = because
                review = self.study.review({**step, "exactly": True})
                answers = [(c, r) for c in review.counter_examples for r in true if self._known_false(r, c)]
                if (
                    not answers
                    or len(because) == MOST_REASONS
                    or review.rule.wrong <= TOLERATED * review.rule.covered
                ):
                    break
                shown.append(answers[0][0])
                because.append(answers[0][1])
            if set(because) not in made:
                note = ", ".join(words[reason] for reason in because)
                self.study.record(
                    {
                        **step,
                        "counter_examples": shown,
                        "note": f"{note[0].upper()}{note[1:]}.",
                        "by": self.by,
                    }
                )
                return True
        return False

    def derive(self, name: str) -> None:
        if name in DERIVED and name not in self.study.state.task.cases.attributes:
            self.study.record({"derive": name, **DERIVED[name], "by": self.by})

    def _holds(self, reason: str, case: str) -> bool:
        name, _, value = reason.split()
        return bool(self.signs.at[case, name] == value)

    def _known_false(self, reason: str, case: str) -> bool:
        return isinstance(self.signs.at[case, reason.split()[0]], str) and not self._holds(reason, case)
