"""The items that helped to write a language model's prompt, and so would flatter it."""

import numpy as np

from classifier.llm.provenance import shaping_item_ids
from classifier.models import Predictor
from reliability.stats.arrays import Ints, Mask


def shaped_prompt(model: Predictor | None, item_ids: Ints) -> Mask:
    """Tell which of these items they are. A model that was not prompted from here has none."""
    return np.isin(item_ids, shaping_item_ids(model) if model else [])
