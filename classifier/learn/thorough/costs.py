"""The work that a thorough model takes, in tokens learnt from, and how fast a computer does it."""

from dataclasses import replace

import psutil
from numpy._core._multiarray_umath import __cpu_features__

from classifier.learn.thorough import Recipe

CHARACTERS_A_TOKEN, MARKS = 4.3, 2
# Tokens a second on one core, for an encoder of RoBERTa's base size: without bfloat16 and with it.
PACE, BFLOAT16_PACE = 105, 600
# More cores give less than their number, and reading is this much quicker than learning.
CORE_POWER, READING_SPEED_UP = 0.75, 3
# Tuning should leave time for the blend within an hour. So many twelfths of the layers may be
# frozen for that, and then it takes as long as it must.
TUNING_SECONDS, MOST_FROZEN = 50 * 60, 8


def cores_have_bfloat16() -> bool:
    # NumPy is asked, since a page must not import PyTorch.
    return bool(__cpu_features__.get("AVX512BF16"))


def usual_pace() -> float:
    one_core = BFLOAT16_PACE if cores_have_bfloat16() else PACE
    return one_core * (psutil.cpu_count(logical=False) or 1) ** CORE_POWER


def fitted(recipe: Recipe, examples: int, characters: int, pace: float) -> Recipe:
    """Return the recipe with the fewest frozen layers that let it end in time at this pace.

    A frozen layer reads each text once, where a tuned one learns from it six times or more.
    """
    options = [replace(recipe, frozen=count / 12) for count in range(MOST_FROZEN + 1)]
    in_time = (o for o in options if to_tune(o, examples, characters) <= TUNING_SECONDS * pace)
    return next(in_time, options[-1])


def to_tune(recipe: Recipe, examples: int, characters: int) -> float:
    epochs = recipe.epochs_for(examples * (recipe.folds - 1) // recipe.folds)
    passes = (1 - recipe.frozen) * epochs * (recipe.folds - 1) + 1 / READING_SPEED_UP
    return len(recipe.encoders) * passes * _tokens(examples, characters)


def to_label(recipe: Recipe, examples: int, characters: int) -> float:
    passes = (recipe.frozen + (1 - recipe.frozen) * recipe.folds) / READING_SPEED_UP
    return len(recipe.encoders) * passes * _tokens(examples, characters)


def _tokens(examples: int, characters: int) -> float:
    return characters / CHARACTERS_A_TOKEN + MARKS * examples
