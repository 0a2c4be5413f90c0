import numpy as np
import pytest


@pytest.fixture(scope="session")
def draw():
    """A simulated spiral of three turns and radius 200, as rows of x, y and t; `added(t, angle)` moves the radius."""

    def points(added=lambda t, angle: 0, rate=120, seconds=15, turns=3, pace=1.0):
        t = np.arange(0, seconds, 1 / rate)
        angle = 2 * np.pi * turns * (t / seconds) ** pace
        radius = 200 * angle / (2 * np.pi * turns) + added(t, angle)
        return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), t])

    return points
