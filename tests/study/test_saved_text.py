import pytest

from abml.refine.study import Study

pytestmark = pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")


@pytest.mark.parametrize("note", ["plain", "très sévère", "bolečina ≥ 5 🙂"])
@pytest.mark.parametrize(
    ("comment", "encoding"),
    [("Fièvre à Genève", "cp1252"), ("è", "cp1252"), ("боль", "cp1251"), ("é", "utf-8-sig"), ("é", "utf-16")],
)
def test_a_step_leaves_the_bytes_of_the_study_as_they_were(tmp_path, comment, encoding, note):
    (tmp_path / "t.csv").write_text("x,dx\n" + "1,a\n2,b\n" * 5)
    before = f"# {comment}\ndata: t.csv\ntarget: dx\n".encode(encoding)
    (path := tmp_path / "study.yaml").write_bytes(before)
    study = Study.open(path)
    study.record({"note": note})
    assert path.read_bytes().startswith(before)
    assert Study.open(path).steps == study.steps and len(study.steps) == 1


def test_a_flag_is_saved_as_one_and_a_class_called_true_as_text(tmp_path):
    (tmp_path / "t.csv").write_text("x,dx\n" + "1,True\n2,other\n" * 5)
    (path := tmp_path / "study.yaml").write_text("data: t.csv\ntarget: dx\n")
    study = Study.open(path)
    study.record({"argue": 1, "for": True, "because": "x = 1", "exactly": True})
    assert "for: 'True'\n" in path.read_text() and "exactly: true\n" in path.read_text()
    assert Study.open(path).steps == study.steps
