"""Small simulated studies for the tests of evaluation and reports."""

import numpy as np
import pandas as pd
import yaml

from abml import Study


def patients(count=120, seed=0, classes=("A", "B", "C")):
    """The class follows `size` and `sign`, with some noise; `marker` is unique to each case."""
    random = np.random.default_rng(seed)
    size, sign = random.integers(0, 10, count), random.choice(["yes", "no"], count)
    labels = np.where(size > 5, classes[0], np.where(sign == "yes", classes[1], classes[-1]))
    frame = pd.DataFrame(
        {
            "id": [f"pt{number:03}x" for number in range(count)],
            "size": np.where(random.random(count) < 0.05, np.nan, size),
            "sign": sign,
            "marker": (random.permutation(count) * 7.13 + 1000.137).round(3),
            "colour": random.choice(["red", "green", "blue"], count),
            "diagnosis": np.where(random.random(count) < 0.15, random.choice(classes, count), labels),
        }
    )
    return frame.set_index("id")


def study_of(folder, frame, sealed=0, **keys):
    """The last `sealed` cases are sealed."""
    folder.mkdir(exist_ok=True)
    frame.to_csv(folder / "table.csv")
    holdout = {"holdout": frame.index[-sealed:].tolist()} if sealed else {}
    content = {"format": 1, "data": "table.csv", "id": "id", "target": "diagnosis", **holdout, **keys}
    (folder / "study.yaml").write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
    return Study.open(folder / "study.yaml")


def argument(frame, label="A", **keys):
    case = frame.index[(frame["diagnosis"] == label) & (frame["size"] > 5)][0]
    return {"argue": case, "because": ["size is high"], **keys}
