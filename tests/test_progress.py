import os
import sys
from threading import Event

import pytest

from abml import progress
from abml.cli.output import show, tell
from abml.evaluate.running import Runner
from abml.progress import Work, doing, paused, shown, tracked, under_way
from abml.render.progress import words

# With no delay, and a slow step that goes on only once a line has been typed.
HELD = """
import sys, abml.progress
abml.progress.DELAY = 0
import abml.data.reading as reading
read = reading._read
reading._read = lambda *given: (sys.stdin.readline(), read(*given))[1]
from abml.cli.app import main
main()
"""


def said():
    return words(under_way())


def test_work_is_counted_and_nests():
    with doing("Replaying"):
        assert [said() for _ in tracked("ab", "Steps")] == ["Replaying › Steps 0/2", "Replaying › Steps 1/2"]
    assert Runner(1).map([said, said], "Scoring") == ["Scoring 0/2", "Scoring 1/2"]
    assert said() == "Working"


def test_work_that_fails_is_over():
    with pytest.raises(ZeroDivisionError), doing("Dividing"):
        for number in tracked([1, 0], "Numbers"):
            1 / number
    assert under_way() == []


def test_a_name_cannot_move_the_cursor():
    assert words([Work("Reading a\x1b[2J\nb.csv")]) == r"Reading a\x1b[2J b.csv"


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 1000)
    drawn = []
    with shown(drawn.append), doing("Reading"):
        pass
    assert not drawn


@pytest.mark.parametrize("write", [show, tell])
def test_the_line_is_wiped_before_any_output_and_comes_back(monkeypatch, capsys, write):
    monkeypatch.setattr(progress, "DELAY", 0)
    drawing = Event()

    def draw(ended):
        drawing.set()
        ended.wait()
        drawing.clear()
        write_plainly("wiped")

    def write_plainly(text):
        print(text, file=sys.stdout if write is show else sys.stderr)

    with shown(draw):
        assert drawing.wait(60)
        write("result")
        assert drawing.wait(60)
        with paused(), paused():
            assert not drawing.is_set()
        assert drawing.wait(60)
    assert "".join(capsys.readouterr()).split() == ["wiped", "result", "wiped", "wiped"]


def test_nothing_is_drawn_into_a_pipe(abml, monkeypatch, tmp_path):
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setenv("FORCE_COLOR", "1")
    (tmp_path / "a.csv").write_text("id,x\n" + "".join(f"{n // 20},{n * n % 7}\n" for n in range(40)))
    result = abml("series", "features", tmp_path / "a.csv")
    assert (result.code, result.err) == (0, "Measured x for each id, in the order of the rows\n")


@pytest.mark.parametrize("columns", [40, 120])
@pytest.mark.parametrize("ending", ["line", "interrupt"])
def test_a_terminal_is_told_what_takes_long_and_keeps_no_trace(tmp_path, columns, ending):
    pexpect, pyte = pytest.importorskip("pexpect"), pytest.importorskip("pyte")
    if sys.platform == "win32":
        pytest.skip("needs a pseudo-terminal")
    table = tmp_path / f"long{'g' * 40}.csv"
    table.write_text("id,x\n")
    process = pexpect.spawn(
        sys.executable,
        ["-c", HELD, "series", "features", str(table)],
        env={**os.environ, "TERM": "xterm", "COLUMNS": str(columns)},
        dimensions=(24, columns),
        encoding="utf-8",
        timeout=120,
        echo=False,
    )
    process.expect("Reading long")
    raw = process.before + process.after
    process.sendline() if ending == "line" else process.sendintr()
    screen = pyte.Screen(columns, 24)
    pyte.Stream(screen).feed(raw + process.read())
    process.close()
    left = "".join(screen.display)
    assert "Reading" not in left and not screen.cursor.hidden
    assert left.startswith("error: ") if ending == "line" else left.strip() in ("", "Aborted!")
