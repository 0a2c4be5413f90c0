import sys
from types import SimpleNamespace

import pytest

STUDY = """\
# A comment of the user's.
format: 1
data: tremor.csv
id: id
target: diagnosis
holdout: [SEALED1, SEALED2]
components: {EMT: [ET, MT], PMT: [PT, MT]}
attributes:
  age: {unit: years, description: Age at examination}
  rigidity_left: {description: 'Stiffness of the arm, left'}
  rigidity_right: {description: 'Stiffness of the arm, right'}
history:
"""


def tremor_table():
    """Simulated. Of the ET cases only E45 (with harmonics) and E30 (onset on both sides) have rigidity."""
    rows = [
        "id,age,sex,rigidity_left,rigidity_right,harmonics,tremor_start,postural_tremor,history,diagnosis",
        "E61,70,female,2,0,no,right,3,yes,MT",
        "E45,70,female,2,0,yes,right,3,yes,ET",
        "E30,58,male,0,1,no,both,2,no,ET",
        "SEALED1,70,female,2,0,no,right,3,yes,ET",
        "SEALED2,7777,female,2,0,no,elsewhere,3,yes,ET",
    ]
    for n in range(24):
        age, sex, history = 50 + n * 7 % 30, ("female", "male")[n % 2], ("yes", "no", "")[n % 3]
        side = ("left", "right", "both")[n % 3]
        rows.append(f"E{100 + n},{age},{sex},0,0,{('yes', 'no')[n % 4 == 0]},{side},{1 + n % 3},{history},ET")
        rigidity = f"{n % 3},{(1, 0, 2)[n % 3]}"
        side, postural, label = ("left", "right")[n % 2], *((2, "MT") if n < 5 else (0, "PT"))
        rows.append(f"E{200 + n},{age},{sex},{rigidity},no,{side},{postural},{history},{label}")
    rows.append("E99,66,male,0,0,yes,both,2,yes,PT")  # looks like ET, so there is always a case to argue
    return "\n".join(rows) + "\n"


@pytest.fixture
def study(tmp_path):
    (tmp_path / "tremor.csv").write_text(tremor_table())
    (tmp_path / "study.yaml").write_text(STUDY)
    return tmp_path / "study.yaml"


@pytest.fixture
def refine(abml, study, monkeypatch):
    """Pipes lines in, and gives what each brought. A function among them is called at that prompt."""
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*script, columns=200):
        waiting, marks = list(script), []

        def readline():
            marks.append(len(sys.stdout.getvalue()))
            while waiting and callable(waiting[0]):
                waiting.pop(0)()
            return waiting.pop(0) + "\n" if waiting else ""

        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(readline=readline, isatty=lambda: False))
        result = abml("refine", study, "--by", "tester")
        assert (result.code, result.err.count("Traceback")) == (0, 0), result.err
        assert "abml failed" not in result.out
        answers = [result.out[start:end] for start, end in zip(marks, [*marks[1:], None], strict=True)]
        # Without the echo of the line itself.
        result.after = [answer.partition("\n")[2] for answer in answers]
        result.last = result.after[min(sum(isinstance(item, str) for item in script), len(answers)) - 1]
        return result

    return run
