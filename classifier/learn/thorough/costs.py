"""The work that a thorough model takes, in tokens learnt from, and how fast a computer does it."""

import psutil

from classifier.learn.thorough import Recipe

CHARACTERS_A_TOKEN, MARKS = 4.3, 2
# Tokens a second on one core with no bfloat16, for an encoder of RoBERTa's base size.
PACE = 105
# More cores give less than their number, and reading is this much quicker than learning.
CORE_POWER, READING_SPEED_UP = 0.75, 3


def usual_pace() -> float:
    return PACE * (psutil.cpu_count(logical=False) or 1) ** CORE_POWER


def to_tune(recipe: Recipe, examples: int, characters: int) -> float:
    epochs = recipe.epochs_for(examples * (recipe.folds - 1) // recipe.folds)
    passes = epochs * (recipe.folds - 1) + 1 / READING_SPEED_UP
    return len(recipe.encoders) * passes * _tokens(examples, characters)


def to_label(recipe: Recipe, examples: int, characters: int) -> float:
    return len(recipe.encoders) * recipe.folds * _tokens(examples, characters) / READING_SPEED_UP


def _tokens(examples: int, characters: int) -> float:
    return characters / CHARACTERS_A_TOKEN + MARKS * examples
