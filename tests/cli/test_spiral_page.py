import io
import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from abml.render.spiral_page import spiral_page

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "spirals" / "simulate.py"))
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
RATE = 120
# As a browser delivers a quick stylus: one event a frame, with the other samples inside it.
STROKE = """([text, pointerType, pointerId, lift]) => {
  const pad = document.querySelector("canvas"), box = pad.getBoundingClientRect(), rows = JSON.parse(text);
  const event = (type, [x, y, t], more) => Object.defineProperty(
    new PointerEvent(type, { pointerId, pointerType, bubbles: true, ...more,
      clientX: box.left + box.width * (0.5 + x), clientY: box.top + box.height * (0.5 + y) }),
    "timeStamp", { value: 1000 * t });
  pad.setPointerCapture = () => {};  // only a real pointer can be captured
  pad.dispatchEvent(event("pointerdown", rows[0]));
  for (let at = 1; at < rows.length; at += 4) {
    const frame = rows.slice(at, at + 4), coalescedEvents = frame.map((row) => event("pointermove", row));
    pad.dispatchEvent(event("pointermove", frame.at(-1), { coalescedEvents }));
  }
  if (lift) pad.dispatchEvent(event("pointerup", rows.at(-1)));
}"""


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, tmp_path):
    """On a phone. It must ask for nothing but itself, and raise no error."""
    (path := tmp_path / "page.html").write_text(spiral_page(), encoding="utf-8")
    page, seen = browser.new_page(viewport={"width": 360, "height": 640}, has_touch=True), []
    page.on("request", lambda request: seen.append(request.url))
    page.on("console", lambda message: seen.append(message.text))
    page.on("pageerror", lambda error: seen.append(error.message))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert seen == [path.as_uri()]


def spiral(shake=0.0, seconds=12, turns=3):
    """Simulated rows of x and y, in pad widths from its middle, and t."""
    t = np.arange(0, seconds, 1 / RATE)
    share = (t / seconds) ** 0.7
    pen = 0.42 * share * np.exp(2j * np.pi * turns * share) + shake * np.sin(2 * np.pi * 7 * t)
    return np.column_stack([pen.real, pen.imag, t])


def draw(page, rows, pointer="pen", lift=True):
    page.evaluate(STROKE, [json.dumps(rows.tolist()), pointer, len(pointer), lift])
    return page.inner_text("#status")


def press(page, *buttons):
    for button in buttons:
        page.dispatch_event(f"#{button}:enabled", "click", timeout=5000)


def save(page, code, folder):
    page.fill("#code", code)
    with page.expect_download() as download:
        press(page, "save")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_drawings_get_the_right_answers_from_a_model_learned_in_other_units(abml, page, tmp_path):
    manifest, model = EXAMPLE["simulate"](tmp_path / "simulated", people=12), tmp_path / "model.json"
    for path in manifest.parent.glob("recordings/*"):
        (pd.read_csv(path) * [30, 30, 1000]).to_csv(path, index=False)
    assert abml("spiral", "learn", manifest, "--out", model).code == 0
    answers = {}
    for code, shake in (("smooth", 0), ("shaking", 0.008)):
        for _ in range(4):
            assert "Recorded" in draw(page, spiral(shake))
            press(page, "next")
        answers[code] = json.loads(abml("spiral", "explain", model, save(page, code, tmp_path), "--json").out)
        press(page, "again")
    assert (answers["smooth"]["prediction"], answers["shaking"]["prediction"]) == ("healthy", "ET")
    assert any(finding["marks"] for finding in answers["shaking"]["findings"])

    (tmp_path / "people.csv").write_text("id,file\nA,spirals-smooth.csv\nB,spirals-shaking.csv\n")
    alone, listed = (
        pd.read_csv(io.StringIO(abml("spiral", "features", tmp_path / name).out), index_col="id")
        for name in ("spirals-shaking.csv", "people.csv")
    )
    assert alone.loc["shaking"].equals(listed.loc["B"])
    for test in EXAMPLE["TESTS"]:
        assert alone.loc["shaking", f"{test}_peak_freq"] == pytest.approx(7, abs=0.15)


def test_a_bad_drawing_is_named_at_once_and_only_good_ones_are_saved(page, tmp_path):
    assert "not a medical device" in page.inner_text("body")
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [360, 640]
    page.touchscreen.tap(180, 280)
    assert "Too short" in page.inner_text("#status")
    t = spiral()[:, 2]
    for rows, words in [
        (spiral(seconds=1.5), "Too short"),
        (spiral(turns=1), "too few turns"),
        (np.column_stack([t / 40, t / 60, t]), "too few turns"),
        (np.column_stack([0.3 * np.cos(2 * t), 0.3 * np.sin(2 * t), t]), "no spiral"),
        (spiral()[::12], "too few points"),
    ]:
        press(page, "redo")
        assert words in draw(page, rows)
        assert page.is_disabled("#next")
    press(page, "skip")

    whole, palm = spiral(), np.array([[0.4, 0.4, 0.0], [0.41, 0.4, 0.1]])
    draw(page, palm, "touch", lift=False)
    assert "Go on" in draw(page, whole[:200])
    draw(page, palm, "touch")
    assert "Recorded" in draw(page, whole[200:] + [0, 0, 1])  # after a pen lift
    draw(page, palm)
    press(page, "next", "skip", "skip")
    page.fill("#code", "=1+1")
    press(page, "save")
    assert "A code starts with" in page.inner_text("#saved")
    saved = pd.read_csv(save(page, "Ž-07", tmp_path))
    assert set(saved["id"] + " " + saved["test"]) == {"Ž-07 right_freehand"}
    assert saved["t"].to_numpy() == pytest.approx(whole[:, 2] + (np.arange(len(whole)) >= 200), abs=1e-4)
    assert saved[["x", "y"]].to_numpy() == pytest.approx(340 * (whole[:, :2] + 0.5), abs=0.01)


def test_the_page_replaces_only_an_earlier_one(abml, tmp_path):
    (out := tmp_path / "page.html").write_text("<!doctype html>mine")
    assert (abml("spiral", "page", "--out", out).code, out.read_text()) == (2, "<!doctype html>mine")
    out.unlink()
    assert [abml("spiral", "page", "--out", out).code for _ in range(2)] == [0, 0]
