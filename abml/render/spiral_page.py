"""The page on which a person draws the spirals."""

from abml.render.html import from_template
from abml.series.recordings import LEAST_RATE, LEAST_SECONDS, LIFT_SECONDS, MOST_SECONDS
from abml.series.spiral import LEAST_TURNS


def spiral_page() -> str:
    """One file that needs nothing else. It checks each drawing by the limits of those who will read it."""
    limits = {
        "leastRate": LEAST_RATE,
        "leastSeconds": LEAST_SECONDS,
        "mostSeconds": MOST_SECONDS,
        "liftSeconds": LIFT_SECONDS,
        "leastTurns": LEAST_TURNS,
    }
    return from_template("spiral_page.html", limits=limits)
