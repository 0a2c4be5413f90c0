"""Users' text stays text in a terminal."""

import re

# Control characters could move the cursor or retitle the window; direction marks could reorder a rule.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: object) -> str:
    """The text with its control characters spelled out; line breaks and tabs stay."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], str(text))
