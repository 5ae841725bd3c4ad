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
# Tuning should end within an hour, with the blend, on a computer that is slower than was guessed.
TUNING_SECONDS = 40 * 60
# So many twelfths of the layers may be frozen for that, and then it takes as long as it must.
MOST_FROZEN, MOST_FROZEN_WITH_SPARE = 8, 4


def cores_have_bfloat16() -> bool:
    # NumPy is asked, since a page must not import PyTorch.
    return bool(__cpu_features__.get("AVX512BF16"))


def usual_pace() -> float:
    one_core = BFLOAT16_PACE if cores_have_bfloat16() else PACE
    return one_core * (psutil.cpu_count(logical=False) or 1) ** CORE_POWER


def fitted(recipe: Recipe, examples: int, characters: int, pace: float) -> Recipe:
    """Return the fullest form of the recipe that ends in time at this pace.

    First the spare encoder is tried, and then the recipe without it, each with the fewest frozen
    layers. A frozen layer reads each text once, where a tuned one learns from it six times or more.
    """
    forms = [(recipe.encoders, MOST_FROZEN)]
    if recipe.spare:
        forms.insert(0, ((*recipe.encoders, recipe.spare), MOST_FROZEN_WITH_SPARE))
    options = [
        replace(recipe, encoders=encoders, frozen=count / 12)
        for encoders, most in forms
        for count in range(most + 1)
    ]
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
