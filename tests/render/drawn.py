"""Random models with every kind of rule, and random cases with gaps and slips."""

import random

import pandas as pd

from abml.rules.model_file import model_from_json

ODD = 'a "b" \'); --</script>'  # a column's name
SITES = ["north", "East", "Črna", "it's", '=1+1&"', "<b>x</b>", "Aa", "aa", "NA", "(another value)"]
GRADES = ["none", "mild", "severe"]
RAW = [
    {"name": "age", "kind": "number", "range": [20, 95], "unit": "years", "description": "Age <i>now</i>"},
    {
        "name": "dose",
        "kind": "number",
        "range": [-0.5, 4],
        "missing": ["3.5", "x"],
        "suffix": "mg",
        "unit": "mg",
    },
    {"name": ODD, "kind": "number"},
    {"name": "flag", "kind": "number", "range": [-0.1, 1.1], "empty": "0"},
    {"name": "falls", "kind": "category", "values": ["no", "yes"]},
    {"name": "box", "kind": "category", "values": ["Unchecked", "Checked"], "empty": "Unchecked"},
    {"name": "site", "kind": "category", "values": SITES},
    {"name": "stage", "kind": "category", "values": ["1", "2.5", "10"], "missing": ["9"]},
    {"name": "tone_left", "kind": "ordinal", "values": GRADES},
    {"name": "tone_right", "kind": "ordinal", "values": GRADES},
]
DERIVED = {
    "rest": f"dose - `{ODD}`",
    "per_year": "abs(-dose) / (age - 50) * 10",
    "worst": "max(tone_*)",
    "signs": "count(falls, box, flag, tone_left > none) + stage",
    "middle": f"mean(dose, `{ODD}`, min(stage, dose)) * 0.5",
    "frail": "any(falls, age > 70) and not all(box, missing(dose))",
    "band": 'if(age < 50, "young", if(falls, "old", "young"))',
    "load": "if(flag, sum(dose, rest), 0.3)",
}
CONDITIONS = [
    *("age > 60", "age <= 50", "dose >= 0.3", "dose != 1", "dose in (0.1, 2)", f"`{ODD}` < 0.2", "flag = 1"),
    *("falls = yes", "falls != yes", "box = Unchecked", "site = north", 'site != "Črna"', 'site = "NA"'),
    *(
        'site in ("it\'s", Aa, "<b>x</b>")',
        'site not in (East, "=1+1&""")',
        "stage = 2.5",
        "tone_left >= mild",
    ),
    *("age is missing", "site is missing", "rest is missing", "either tone > none", "both tone <= mild"),
    *("2 of (falls = yes, age > 60, dose < 1)", "1 of (stage is missing, both tone = none, (dose > flag))"),
    *(
        "(tone_left > tone_right)",
        "(falls or site = north)",
        "(falls = box)",
        "(dose + 0.2 = 0.3 or not flag)",
    ),
    *("(stage > 2)", '(if(box, tone_left, "mild") = tone_right)', "rest = 0.2", "rest > 0", "per_year > 0.1"),
    *("worst = severe", "signs >= 4", "middle <= 0.5", "frail = true", "band = young", "load > 0.3"),
]
CELLS = {
    "age": ([25, 49.5, 50, 60, 61, 70, 71, 88], [110, 400, 999, -1, 2, "old", ">55", "< 30", "n/a", "1-2"]),
    "dose": ([0, 0.1, 0.3, 1, 2, 3], [3.5, "x", "2 mg", "0.30", 50, -99, "not done", "1.2.3", "1e"]),
    ODD: ([0.1, 0.2, -1, 1e-05, 2.8, 12345.678], ["?", "high"]),
    "flag": ([0, 1], ["yes", "N", "NA"]),
    "falls": (["no", "yes"], ["Y", "FALSE", " Yes ", 1, 0, "perhaps", "unknown"]),
    "box": (["Unchecked", "Checked"], ["checked", "no", "?"]),
    "site": (SITES[:-1], ["NORTH", "črna", "AA", "west", "null", "."]),
    "stage": (["1", "2.5", "10"], ["1.0", "9", "3"]),
    "tone_left": (GRADES, ["Mild", "awful"]),
    "tone_right": (GRADES, ["-"]),
}
OUTCOMES = [
    (["ill", "well"], {}),
    (["A", 'it\'s "B"', "=C"], {}),
    (["E", "P", "both"], {"e": ["E", "both"], "p": ["P", "both"]}),
    (["0", "1", "2", "3"], {"x": ["1", "3"], "y": ["2", "3"]}),
]


def rule(conditions, conclusion, weight=1.0, **fields):
    plain = {"quality": 0.8, "base_rate": 0.5, "right": 8, "wrong": 2, "decisive": False, "exception": False}
    plain |= {"added": [], "stand_in": "", "arguments": [], "against": weight < 0}
    return {"conditions": conditions, "conclusion": conclusion, "weight": weight, **plain, **fields}


def model_of(rules, classes=("ill", "well"), components=None, **fields):
    derived = [{"name": name, "kind": "number", "formula": formula} for name, formula in DERIVED.items()]
    plain = {"format": 2, "target": "class", "id": "id", "combine": "pilar", "costs": {}, "remarks": []}
    plain |= {"intercepts": dict.fromkeys(components or classes, 0.0), "attributes": RAW + derived}
    return model_from_json(
        {"classes": classes, "components": components or {}, "rules": rules} | plain | fields
    )


def drawn_model(seed):
    """Eight seeds in a row have each kind of outcome under each way of combining, and every condition."""
    chance = random.Random(seed)
    classes, components = OUTCOMES[seed % 4]
    conclusions, rules = list(components or classes), []
    for at in range(10):
        conditions = {CONDITIONS[(10 * seed + at) % len(CONDITIONS)], *chance.sample(CONDITIONS, at % 3 // 2)}
        weight, quality = round(chance.uniform(-2, 3), 2), round(chance.uniform(0.4, 0.99), 3)
        fields = {
            "quality": quality,
            "if_unknown": round(weight * chance.random(), 2),
            "decisive": at % 4 == 0,
        }
        if at in (1, 5, 6) and chance.random() < 0.7:  # a law, for or against
            fields |= {"quality": 1.0, "decisive": True, "against": chance.random() < 0.6}
        rules.append(rule(sorted(conditions), chance.choice(conclusions), weight, **fields))
    for _ in range(seed % 3):
        rules.append(rule(chance.sample(CONDITIONS, 2), chance.choice(classes), 0.0, exception=True))
    costs = {true: {a: round(chance.uniform(0.5, 6), 2) for a in classes if a != true} for true in classes}
    return model_of(
        rules,
        classes,
        components,
        combine="best-rule" if seed % 8 >= 4 else "pilar",
        intercepts={name: round(chance.uniform(-1, 1), 2) for name in conclusions},
        costs=costs if seed % 5 in (1, 2) else {},
    )


def drawn_cases(seed, count):
    """The first case has no finding, and the next two have nothing but slips."""
    chance = random.Random(seed)

    def drawn(row, usual, slips):
        luck = chance.random()
        if row == 0 or luck < 0.2:
            return None
        return chance.choice(slips if row < 3 or luck > 0.88 else usual)

    columns = {name: [drawn(row, *cells) for row in range(count)] for name, cells in CELLS.items()}
    return pd.DataFrame({"id": [f"case {row}" for row in range(count)], **columns}, dtype=object)
