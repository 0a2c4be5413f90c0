from types import SimpleNamespace

import pytest

from abml import Study
from examples.tremor.simulate import simulate

COMPONENTS = ["--component", "EMT=ET,MT", "--component", "PMT=PT,MT"]


@pytest.fixture
def clinic(abml, tmp_path):
    """Simulated: a study of 80 patients, and 34 more who are yet to come."""

    def start(*options, patients=None, with_ids=True):
        everyone = simulate(5) if patients is None else patients
        table, path = tmp_path / "patients.csv", tmp_path / "study.yaml"

        def save(frame, to=table):
            frame.to_csv(to, index=with_ids)
            return to

        save(everyone[:80])
        ids = ["--id", "id"] if with_ids else []
        made = abml("init", table, "--target", "diagnosis", "--out", path, *ids, *COMPONENTS, *options)
        assert made.code == 0, made.err
        return SimpleNamespace(
            path=path, study=Study.open(path), everyone=everyone.copy(), save=save, made=made
        )

    return start
