"""A text as seen from its target, so that one headline can be two different examples."""

import re

from classifier.learn import Example

MASK = "Target"
# Models read this much of a text. It bounds their time and memory for each item.
MAX_CHARACTERS = 5_000


def masked(example: Example) -> tuple[str, int | None]:
    """The text with a neutral word for its target, and where that word first stands.

    With the mask, what a model learns about one company's news holds for every other's.
    """
    text, target = example.text[:MAX_CHARACTERS], example.target.strip()
    if not target:
        return text, None
    # As a whole word if possible: "Sun" is not meant in "Sunday", but Chinese has no spaces.
    name = re.escape(target)
    for pattern in (rf"(?<!\w){name}(?!\w)", name):
        parts = re.split(pattern, text, flags=re.IGNORECASE)
        if len(parts) > 1:
            return MASK.join(parts), len(parts[0])
    return f"{target}: {text}", None
