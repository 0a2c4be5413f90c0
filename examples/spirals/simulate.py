"""Write simulated spirals, and a manifest of them, to a folder: python simulate.py FOLDER

Nobody drew these. The three groups are caricatures that show the commands, and say nothing of real patients.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

TESTS = ("left_template", "right_template", "left_freehand", "right_freehand")
DIAGNOSES = ("healthy", "ET", "PT", "healthy")
TURNS, RADIUS = 3, 200


def spiral(random, hertz, shake, squeeze, drift):
    """Rows of x, y and t. The tremor comes in bursts, and `squeeze` flattens one side."""
    rate = random.choice([60, 100, 133])
    time = np.arange(0, random.uniform(10, 18), 1 / rate)
    angle = 2 * np.pi * TURNS * (time / time[-1]) ** 0.7

    def slow_noise(seconds):
        noise = gaussian_filter1d(random.normal(size=len(time)), seconds * rate)
        return noise / noise.std()

    flattening = 1 - squeeze * np.maximum(np.cos(angle - random.uniform(0, 2 * np.pi)), 0) ** 4
    radius = RADIUS * angle / angle[-1] * flattening + drift * slow_noise(0.4) * np.minimum(angle, 1)
    bursts = 0.25 + np.clip(slow_noise(0.8), 0, 1.5)
    tremor = shake * bursts * np.sin(2 * np.pi * hertz * time) * np.exp(1j * random.uniform(0, np.pi))
    pen = radius * np.exp(1j * angle) + tremor + complex(*random.uniform(300, 500, 2))
    return np.column_stack([pen.real, pen.imag, time])


def person(random, diagnosis):
    """Essential tremor is quicker and in both hands; Parkinsonian tremor is slower and worse in one."""
    hertz, shake, squeeze = {
        "healthy": (random.uniform(8, 11), random.uniform(0.05, 0.4), 0.0),
        "ET": (random.uniform(6, 9), random.uniform(1.5, 6), 0.0),
        "PT": (random.uniform(4, 6.5), random.uniform(2, 7), random.uniform(0.05, 0.2)),
    }[diagnosis]
    worse, drift = random.choice(["left", "right"]), random.uniform(0.7, 1.8)
    for test in TESTS:
        share = 0.25 if diagnosis == "PT" and not test.startswith(worse) else 1
        yield test, spiral(random, hertz, share * shake, share * squeeze, drift * (1 + ("free" in test)))


def simulate(folder, people=60, seed=0):
    random = np.random.RandomState(seed)
    (folder / "recordings").mkdir(parents=True)
    lines = ["id,test,file,diagnosis"]
    for number in range(people):
        case, diagnosis = f"S{number + 1:02}", DIAGNOSES[number % len(DIAGNOSES)]
        for test, points in person(random, diagnosis):
            file = f"recordings/{case}_{test}.csv"
            np.savetxt(folder / file, points, "%.2f,%.2f,%.4f", header="x,y,t", comments="")
            lines.append(f"{case},{test},{file},{diagnosis}")
    (folder / "manifest.csv").write_text("\n".join(lines) + "\n")
    return folder / "manifest.csv"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--people", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.folder.exists() and (given.folder.is_file() or any(given.folder.iterdir())):
        parser.error(f"{given.folder} is not an empty folder; name a new one")
    manifest = simulate(given.folder, given.people, given.seed)
    print(f"Wrote {given.people} simulated people. Try:")
    print(f"  abml spiral learn {manifest} --out model.json")
    print(f"  abml spiral explain model.json {manifest} --case S03 --out S03.png")
