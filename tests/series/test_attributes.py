import numpy as np
import pytest
from scipy import optimize, signal

from abml.series.attributes import MEANINGS, curve_radii, hand_distance, spiral_attributes
from abml.series.people import Person, device_bound
from abml.series.recordings import Unusable, resample
from abml.series.spectrum import _welch
from abml.series.spiral import fit_spiral


def fitted(points):
    return fit_spiral(resample(points))


def measured(points):
    return spiral_attributes(fitted(points))


def tremor(hertz, size=3):
    return lambda t, angle: size * np.sin(2 * np.pi * hertz * t)


def shaky(t, angle):
    return (1 + t / 4) * np.sin(2 * np.pi * 5.3 * t) + 5 * np.sin(2.6 * angle) * np.minimum(angle / 3, 1)


@pytest.mark.parametrize(("pace", "turns"), [(1.0, 3), (0.6, 3), (1.0, 7)])
def test_an_ideal_spiral_scores_about_zero(draw, pace, turns):
    values = measured(draw(pace=pace, turns=turns, seconds=5 * turns))
    assert values.keys() == MEANINGS.keys()
    for name in ("err", "errbf", "wobble", "freqdev"):
        assert values[name] < 0.1, name
    for name in (
        "percneg",
        "slowshare",
        "peak_height",
        "harmonics",
        "speed_npeaks",
        "radial_avgp",
    ):
        assert values[name] < 0.002, name
    assert values["err0"] < 0.5
    assert values["errspan"] < 0.01
    assert values["rmsesum"] / 9 < 1
    assert np.isnan(values["peak_freq"])
    assert values["xsymm"] == pytest.approx(0.5 / (2 * turns - 0.5), abs=0.01)  # half a turn less to the left


@pytest.mark.parametrize("hertz", [4, 6, 9.5])
@pytest.mark.parametrize("seconds", [6, 30])
def test_a_tremor_is_found_at_its_frequency_whichever_way_it_shakes(draw, hertz, seconds):
    across, sideways = draw(tremor(hertz), seconds=seconds), draw(seconds=seconds)
    sideways[:, 0] += tremor(hertz)(sideways[:, 2], None)
    for points in (across, sideways):
        values = measured(points)
        assert values["peak_freq"] == pytest.approx(hertz, abs=0.15)
        assert not values["harmonics"]
        assert (values["slowshare"] > 0.5) == (hertz < 7)


def test_a_tremor_has_the_sizes_that_a_sine_has(draw):
    values = measured(draw(tremor(6)))
    assert values["err"] == pytest.approx(3 / np.sqrt(2), rel=0.03)
    assert values["wobble"] == pytest.approx(3 / np.sqrt(2), rel=0.03)
    assert values["errspan"] == pytest.approx(6 / 200, rel=0.1)
    assert values["radial_npeaks"] == pytest.approx(12 / 100, rel=0.03)
    assert values["radial_avgp"] == pytest.approx(2 * 3 * 2 * np.pi * 6, rel=0.06)
    assert 0.35 < values["percneg"] < 0.5


def test_harmonics(draw):
    values = measured(draw(lambda t, a: tremor(5)(t, a) + tremor(10, 0.7)(t, a)))
    assert (values["harmonics"], round(values["peak_freq"])) == (1, 5)


def test_rounding_to_pixels_is_no_tremor(draw):
    points = draw(rate=142, seconds=25)
    points[:, :2] = points[:, :2].round()
    assert measured(points)["peak_height"] == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p * [-1, 1, 1],
        lambda p: p * [1, -1, 1],
        lambda p: p + [5000, -300, 1.7e9],
        lambda p: p * [1, 1, 1000],
        lambda p: p[np.random.RandomState(0).permutation(len(p))],
        lambda p: np.repeat(p, 2, axis=0),
    ],
    ids=["mirrored", "flipped", "moved", "milliseconds", "shuffled", "doubled"],
)
def test_the_same_drawing_has_the_same_attributes(draw, change):
    points = draw(shaky)
    assert measured(change(points)) == pytest.approx(measured(points), rel=0.002, abs=1e-4)


@pytest.mark.parametrize("rate", [60, 111, 142, 500])
def test_the_sampling_rate_hardly_matters(draw, rate):
    usual, other = measured(draw(shaky, rate=200)), measured(draw(shaky, rate=rate))
    # A slope near 0 has no size of its own, so it is held to that of the steps.
    assert other.pop("speed_incdev") == pytest.approx(
        usual.pop("speed_incdev"), abs=0.02 * usual["speed_avgp"]
    )
    assert other == pytest.approx(usual, rel=0.05, abs=0.03)


def test_just_the_attributes_called_portable_ignore_the_unit(draw):
    left, right = draw(shaky), draw(tremor(6))
    usual = Person.of({"left_template": left, "right_template": right}).attributes()
    other = Person.of(
        {"left_template": left * [0.01, 0.01, 1], "right_template": right * [40, 40, 1]}
    ).attributes()
    bound = device_bound(usual)
    moved = [name for name in usual if other[name] != pytest.approx(usual[name], rel=1e-3, abs=1e-7)]
    assert set(moved) <= set(bound)
    assert {name.rpartition("_")[2] for name in bound if name not in moved} == {"incdev", "ar2", "ar3"}
    assert usual["right_template_err_rel"] == pytest.approx(100 * 3 / np.sqrt(2) / 203, rel=0.03)


def test_a_wide_screen_is_no_fault_but_an_oval_freehand_spiral_is(draw):
    round_, wide = draw(shaky), draw(shaky) * [1.9, 1, 1]
    square = Person.of({"template": round_, "freehand": round_}).attributes()
    stretched = Person.of({"freehand": wide, "template": wide}).attributes()
    oval = Person.of({"template": round_, "freehand": wide}).attributes()
    assert stretched["freehand_err"] == pytest.approx(square["freehand_err"], rel=0.03)
    assert stretched["template_err"] == pytest.approx(square["template_err"], rel=0.03)
    assert oval["freehand_err"] > 5 * square["freehand_err"]


def test_a_pen_lift_a_clock_set_back_and_a_final_rest_are_not_measured(draw):
    points = np.delete(draw(), slice(900, 1000), axis=0)
    points[1300:, 2] -= 4
    rest = points[-1] + np.outer(np.arange(1, 600), [0, 0, 1 / 120])
    spiral = fitted(np.vstack([points, rest]))
    assert spiral_attributes(spiral)["err"] < 0.3
    assert spiral.time[-1] < 15


def test_a_spiral_drawn_inwards_is_measured_backwards(draw):
    points = draw(shaky)
    inwards = np.column_stack([points[::-1, :2], points[:, 2]])
    assert measured(inwards)["err"] == pytest.approx(measured(points)["err"], rel=0.01)
    spiral = fitted(inwards)
    assert spiral.seconds(spiral.angle > spiral.angle.max() - 1)[0][1] < 1.5


def test_recentring_forgives_a_drifting_centre(draw):
    points = draw()
    points[:, 0] += 20 * (points[:, 2] / 15) ** 3
    values = measured(points)
    position = fitted(points).position

    def error(centre):
        moved = position - complex(*centre)
        angle, radius = np.unwrap(np.angle(moved)), np.abs(moved)
        return np.std(radius - np.polyval(np.polyfit(angle, radius, 1), angle))

    assert values["errbf"] == pytest.approx(optimize.minimize(error, [0, 0]).fun, rel=0.002)
    assert values["errbf"] < values["err"] < values["err0"]


def test_hand_distance_ignores_the_direction_of_turn(draw):
    right = fitted(draw())
    assert hand_distance(fitted(draw() * [-1, 1, 1]), right) < 0.01
    assert hand_distance(fitted(draw(tremor(6)) * [-1, 1, 1]), right) == pytest.approx(2.12, rel=0.2)


def test_curve_radii_match_a_circle_fitted_to_each_window(draw):
    spiral = fitted(draw(shaky))
    for at in (100, 500, 900):
        part = spiral.smooth[spiral.kept[at] - 25 : spiral.kept[at] + 25]
        design = np.column_stack([2 * part.real, 2 * part.imag, np.ones(50)])
        x, y, c = np.linalg.lstsq(design, np.abs(part) ** 2, rcond=None)[0]
        assert curve_radii(spiral)[50][at] == pytest.approx(np.sqrt(c + x * x + y * y), rel=1e-5)


def test_the_spectrum_matches_scipy():
    noise = np.random.RandomState(0).normal(size=(1, 20000))
    theirs = signal.welch(noise, 100, nperseg=200, nfft=800)[1]
    assert _welch(noise, 200)[1][:, 20:-20] == pytest.approx(theirs[:, 20:-20], rel=0.2)


def test_what_is_no_spiral_is_refused_with_the_reason(draw):
    t = np.arange(1000) / 100
    scribble = np.random.RandomState(1).normal(size=(2, 1000))
    for points, reason in [
        (draw()[:20], "too short"),
        (draw(seconds=1), "too short"),
        (draw(rate=10), "sampled at 10 Hz"),
        (np.vstack([draw(), [200, 0, 1e7]]), "too long"),
        (draw() * [1, 1, 0], "stands still"),
        (draw(turns=0.8), "no spiral"),
        (np.column_stack([t, 2 * t, t]), "no spiral"),
        (np.column_stack([0 * t, 0 * t, t]), "no spiral"),
        (np.column_stack([np.cos(2 * t), np.sin(2 * t), t]), "no spiral"),
        (np.column_stack([t, np.sin(3 * t), t]), "no spiral"),
        (np.column_stack([*scribble, t]), "no spiral"),
        (np.column_stack([*scribble.cumsum(axis=1), t]), "no spiral"),
    ]:
        with pytest.raises(Unusable, match=reason):
            fitted(points)
