"""Every public table: its place in the data folder, where it comes from, and how it was prepared.

None is in the repository. `python -m benchmarks --sources` prints all this, for building the folder.
"""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml

from benchmarks.support import ROOT

DEFAULT_FOLDER = ROOT.parent / "shared" / "data"


class PublicTable(NamedTuple):
    place: str  # within the data folder; a pattern where there are many files
    source: str
    preparation: str
    beside: tuple[str, ...] = ()  # other files, without which it is of no use

    @property
    def name(self) -> str:
        return Path(self.place).stem

    def lacks(self, data: Path) -> list[str]:
        return [place for place in (self.place, *self.beside) if not any(data.glob(place))]

    def read(self, data: Path) -> pd.DataFrame:
        return read_csv(data / self.place)

    def target(self, data: Path) -> str:
        """Of one of the twelve, the eleven, or those with signs."""
        if not self.beside:
            return "class"
        return yaml.safe_load((data / self.beside[0]).read_text(encoding="utf-8"))["target"]


def read_csv(path: Path) -> pd.DataFrame:
    # Words such as "None" are values in these tables.
    return pd.read_csv(path, keep_default_na=False, na_values=["", "?"])


def _from_orange(name: str, title: str, cases: int, attributes: int) -> PublicTable:
    return PublicTable(
        f"tables/{name}.csv",
        "the UCI Machine Learning Repository, in the copies that come with Orange 2",
        f"{title}: {cases} cases by {attributes} attributes. Write Orange's copy as CSV with one line of header, "
        "no column that names a case, the target as `class`, and an empty cell for an unknown value.",
    )


TWELVE = (
    _from_orange("adult_sample", "A sample of Adult", 977, 14),
    _from_orange("breast-cancer", "Breast Cancer, by Zwitter and Soklič", 286, 9),
    _from_orange("bupa", "Liver Disorders", 345, 6),
    _from_orange("crx", "Credit Approval", 690, 15),
    _from_orange("heart_disease", "Heart Disease", 303, 13),
    _from_orange("horse-colic", "Horse Colic", 366, 20),
    _from_orange("ionosphere", "Ionosphere, without its first two attributes", 351, 32),
    _from_orange("lymphography", "Lymphography", 148, 18),
    _from_orange("tic_tac_toe", "Tic-Tac-Toe Endgame", 958, 9),
    _from_orange("voting", "Congressional Voting Records", 435, 16),
    _from_orange("wdbc", "Breast Cancer Wisconsin (Diagnostic), without the standard errors", 569, 20),
    _from_orange("zoo", "Zoo", 101, 16),
)


def _from_keel(name: str, cases: int, remark: str = "") -> PublicTable:
    return PublicTable(
        f"more/{name}.csv",
        "the KEEL repository (Alcalá-Fdez et al., 2011), where most come from UCI",
        f"{cases:,} cases{remark}, as CSV with one line of header and the target as `class`.",
    )


_SAMPLED, _TWO_CLASSES = ", drawn at random", ", in KEEL's form with two classes"
ELEVEN = (
    _from_keel("flare", 1066, _TWO_CLASSES),
    _from_keel("glass", 214, _TWO_CLASSES),
    _from_keel("haberman", 306),
    _from_keel("magic", 800, _SAMPLED),
    _from_keel("marketing", 1000, _SAMPLED),
    _from_keel("phoneme", 800, _SAMPLED),
    _from_keel("satimage", 700, _SAMPLED),
    _from_keel("segment", 500, _SAMPLED),
    _from_keel("spambase", 800, _SAMPLED),
    _from_keel("twonorm", 300, " of a simulated table"),
    _from_keel("yeast", 1484, _TWO_CLASSES),
)

PADS = PublicTable(
    "pads/pads.csv",
    "Varghese et al. (2024), PADS: Parkinson's Disease Smartwatch dataset, PhysioNet, doi:10.13026/m0w9-zx22 "
    "(reported as CC BY-NC-SA 4.0)",
    "A row for each of 300 patients, with an `id` and a `diagnosis`: 268 PD, 28 ET and 4 ET+PD. Those four are "
    "model-labelled from the clinic's free-text comments, and four undecided patients are left out. The 60 "
    "attributes are age, age at diagnosis, sex, handedness, family history, the effect of alcohol, the 30 "
    "non-motor symptoms as yes or no, and 24 from the gyroscope: `TASK_tremor_SIDE` is its RMS from 3 to 12 Hz "
    "in rad/s, and `TASK_peak_hz_SIDE` its peak frequency. SIDE is left or right; TASK is rest, rest_counting, "
    "postural, weight_holding, drinking or finger_to_nose. They were computed from a third party's copy of "
    "the recordings.",
)


def _with_signs(name: str, source: str, table: str, sizes: tuple[int, int], signs: str) -> PublicTable:
    return PublicTable(
        f"knowledge/{name}.csv",
        source,
        f"{table} The YAML file has four keys: `target`, the class's column; `for`, the class that the signs "
        f"speak for, as text; `sizes: {list(sizes)}`; and `signs`, a list of lists of conditions, such as "
        f"`[[cough = yes], [age > 60, sex = male]]`. The signs, which a model mapped to columns, are {signs}.",
        (f"knowledge/{name}.yaml",),
    )


WITH_SIGNS = (
    _with_signs(
        "abdominal_injury",
        "PECARN's cohort of children with abdominal trauma; Holmes et al., Ann Emerg Med 2013",
        "All 203 injured children and 812 controls drawn at random, with 26 attributes: age, sex, mechanism, "
        "vital signs and findings of the examination. The class is an injury that needs intervention.",
        (50, 150),
        "those of Holmes's rule: a Glasgow coma score below 14, trauma to the abdominal wall, the seat belt "
        "sign, a tender abdomen, abdominal pain, trauma to the chest wall, decreased breath sounds, and vomiting",
    ),
    _with_signs(
        "appendicitis",
        "Marcinkevics et al., children with suspected appendicitis in Regensburg, UCI 938 (CC BY-NC 4.0)",
        "780 children, with 27 attributes: age, sex, BMI, symptoms and signs, blood and urine tests, and free "
        "fluids. The class is the diagnosis of appendicitis; the clinical scores are left out.",
        (50, 150),
        "the items of Alvarado's score (1986): pain that migrates, pain in the lower right abdomen, rebound "
        "tenderness on the other side, nausea, lost appetite, 37.3 °C or more, a white cell count above 10, "
        "and neutrophils of 75% or more",
    ),
    _with_signs(
        "cervical_spine",
        "PECARN's case-control study of cervical spine injury; Leonard et al., Ann Emerg Med 2011",
        "3,313 injured children, with age, sex, and 22 findings and mechanisms as yes or no. The class is an "
        "injury of the cervical spine.",
        (100, 300),
        "Leonard's eight factors: altered mental status, focal neurological findings, neck pain, torticollis, "
        "substantial injury of the torso, a predisposing condition, diving, and a high-risk vehicle crash",
    ),
    _with_signs(
        "promoters",
        "Towell, Shavlik and Noordewier (1990), promoter gene sequences and their domain theory",
        "106 sequences, with a column for each of the 57 positions from -50 to +7. The class is a promoter.",
        (30, 60),
        "nine clauses of the theory: the four for the region at -35, the four for that at -10, and the one "
        "that has adenine at -45, -44 and -41",
    ),
)

WELFARE = PublicTable(
    "welfare/A_2400.csv",
    "the simulated welfare benefit data of Steging, Renooij and Verheij (2021), after Bench-Capon (1993)",
    "Sets A and B have 2,400 cases each: an ineligible case fails several conditions in A, and just one in B. "
    "The other two have 840, and vary one condition each. The columns are `age`, `gender` (f, m), "
    "`paid_contribution_1` to `paid_contribution_5` (yes, no), `is_spouse` and `is_absent` (True, False), "
    "`capital_resources`, `patient_type` (in, out), `distance_to_hospital`, 52 of noise, and the class "
    "`eligible` (True, False). That takes all of: an age of 60 for a woman or 65 for a man, four contributions "
    "paid, being a spouse, not being absent, capital of at most 3,000, and a distance below 50 for an "
    "in-patient or of 50 or more for an out-patient.",
    ("welfare/B_2400.csv", "welfare/age_gender.csv", "welfare/patient_distance.csv"),
)

SPIRALS = PublicTable(
    "spirals/hw_dataset/control/*.txt",
    "Isenkul, Sakar and Kursun (2014), spirals drawn on a tablet, UCI 395 (reported as CC BY 4.0)",
    "The text files as published, one a person: 15 controls and 62 people with Parkinson's disease. A file's "
    "folder gives the diagnosis. Keep no other .txt file under spirals/.",
    ("spirals/hw_dataset/parkinson/*.txt", "spirals/new_dataset/parkinson/*.txt"),
)

KIDNEY = PublicTable(
    "as-found/kidney_disease.csv",
    "Rubini et al., chronic kidney disease, UCI 336",
    "The 400 cases as CSV, not cleaned, with a row number `id` and the target `classification`. The cell volume "
    "and the counts of white and red cells are called `pcv`, `wc` and `rc`.",
)
CERVICAL_CANCER = PublicTable(
    "as-found/risk_factors_cervical_cancer.csv",
    "Fernandes et al., risk factors for cervical cancer, UCI 383",
    "As downloaded. The target is `Biopsy`.",
)
HEPATITIS = PublicTable(
    "as-found/hcvdat0.csv",
    "Lichtinghagen et al., hepatitis C, UCI 571",
    "As downloaded, with its row number in the first column. The target is `Category`.",
)
THYROID = PublicTable(
    "as-found/Thyroid_Diff_semicolon.csv",
    "Borzooei and Tarokhian, recurrence of thyroid cancer, UCI 915",
    "With semicolons between the cells. The target is `Recurred`.",
)
VOICES = PublicTable(
    "as-found/parkinsons.data",
    "Little et al., voices in Parkinson's disease, UCI 174",
    "As downloaded. The target is `status`.",
)
FURTHER = (KIDNEY, CERVICAL_CANCER, HEPATITIS, THYROID, VOICES)

GAIT = PublicTable(
    "gait/gait.csv",
    "Hausdorff et al., Gait in Neurodegenerative Disease Database, PhysioNet",
    "An extract for 63 people in four groups, a row for each stride, with the columns `Subject`, "
    "`Time Point`, `Elapsed Time (sec)`, `Right Stride Interval (sec)` and `Group`.",
)

FOR_TESTS = (
    PublicTable("as-found/chronic_kidney_disease_full.arff", KIDNEY.source, "As downloaded."),
    PublicTable(
        "as-found/breast-cancer.tab",
        "Zwitter and Soklič, breast cancer, UCI 14",
        "Orange's copy, with its header of three lines.",
    ),
    PublicTable(
        "as-found/zoo_argued.tab",
        "Zoo, UCI 111, with Možina's arguments",
        "In Orange's format, with the column `Arguments`.",
    ),
    PublicTable(
        "as-found/adult_sample_argued.tab",
        "a sample of Adult, UCI 2, with Možina's arguments",
        "In Orange's format, with the column `Arguments`.",
    ),
)
FOR_BENCHMARKS = (*WITH_SIGNS, WELFARE, *TWELVE, *ELEVEN, PADS, *FURTHER, SPIRALS, GAIT)


def available(data: Path, *tables: PublicTable) -> list[PublicTable]:
    """Those of the tables that the folder holds. The others are named, in one line for each source."""
    absent: dict[str, list[str]] = {}
    for table in tables:
        if places := table.lacks(data):
            absent.setdefault(table.source, []).extend(places)
    for source, places in absent.items():
        print(f"Skipped, not in the data folder: {', '.join(places)}. Source: {source}.\n", flush=True)
    return [table for table in tables if not table.lacks(data)]


def print_sources(data: Path) -> None:
    print("Places are within the data folder. The licences are not checked at the publishers.\n")
    _print_tables("For the benchmarks", FOR_BENCHMARKS, data)
    _print_tables("Only for the tests", FOR_TESTS, data)


def _print_tables(title: str, tables: Iterable[PublicTable], data: Path) -> None:
    print(f"## {title}\n")
    for table in tables:
        print(f"{', '.join([table.place, *table.beside])} ({'absent' if table.lacks(data) else 'present'})")
        for text in (f"Source: {table.source}.", table.preparation):
            print(textwrap.fill(text, 100, initial_indent="    ", subsequent_indent="    "))
        print()
