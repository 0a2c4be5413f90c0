import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "knowledge" / "tremor.yaml"


def test_learning_from_cached_kernels_loads_nothing_that_it_can_do_without():
    command = [sys.executable, "-X", "importtime", "-m", "abml", "learn", EXAMPLE]
    first, second = (subprocess.run(command, cwd=ROOT, capture_output=True, check=True) for _ in range(2))
    assert first.stdout == second.stdout and b"Compiling" not in second.stderr
    loaded = {line.rpartition("|")[2].strip() for line in second.stderr.decode().splitlines()}
    assert "numba" in loaded
    assert loaded.isdisjoint(
        {"chardet", "matplotlib", "numba.np.linalg", "rich.live", "scipy.special", "sklearn"}
    )


def test_a_report_is_the_same_from_one_process(abml, tmp_path):
    assert abml("report", EXAMPLE, "--out", tmp_path / "a.html").code == 0
    assert abml("report", EXAMPLE, "--out", tmp_path / "b.html", "--jobs", 1).code == 0
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
