"""The thorough model: encoders that are fine-tuned on the gold, as evidence for the blend.

This module holds plain data only, so the web process may import it. `tuning.fine_tune` trains the
networks, and what it returns goes to `trainer.train` as its `evidence`.
"""

import math
import os
from collections.abc import Iterable, MutableMapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import PurePath

from annotation.errors import InputError
from classifier.learn import MIN_SCORED
from classifier.learn.embeddings import DEFAULT_MODEL
from classifier.learn.languages import embedding_for

SETTING = "INTERCODER_ENCODER"
ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
SECOND = "sentence-transformers/all-mpnet-base-v2"
LIBRARIES = ("torch", "transformers", "safetensors")
NOT_INSTALLED = (
    'The thorough model needs PyTorch: run pip install ".[thorough]" in Intercoder\'s folder.'
)
FEWEST_EPOCHS, MOST_EPOCHS, ENOUGH_STEPS = 3, 6, 150
# Where there is time for a spare encoder, there is time for more epochs.
FEWEST_EPOCHS_WITH_SPARE = 5
# An encoder no wider than MiniLM needs the higher rate.
LEARNING_RATE, NARROW_LEARNING_RATE, NARROW = 4e-5, 1.2e-4, 384
# With fewer examples than this, batches are half the size, for twice the steps.
MANY_EXAMPLES = 2_000

# A thorough model's files by name: in the database for a project, otherwise in a dict.
Files = MutableMapping[str, bytes]


@dataclass(frozen=True)
class Recipe:
    """How the networks are trained. `benchmarks.thorough` compares these settings."""

    # Names on Hugging Face, or folders. The scores of several are averaged.
    encoders: tuple[str, ...] = (ENGLISH,)
    # One more, which `costs.fitted` adds to them if there is time.
    spare: str = ""
    # Each encoder is tuned once for each fold, on the others.
    folds: int = 3
    # By default they follow from the amount of gold, and from the encoder's width.
    epochs: int | None = None
    rate: float | None = None
    head_rate: float = 2e-3
    # The share of the encoder's layers, from the bottom, that are not tuned. See `costs.fitted`.
    frozen: float = 0.0
    # Whether the codebook's definitions and examples are learnt from too.
    definitions: bool = False
    # Whether a text is read with the ends of the items before and after it.
    context: bool = False
    # Whether the nearest gold by the tuned vectors votes, as a second kind of evidence.
    neighbours: bool = False
    # How much of what is learnt is the annotators' own answers, where they are given, and not gold.
    soft_labels: float = 0.0

    @property
    def name(self) -> str:
        return " and ".join(PurePath(encoder).name for encoder in self.encoders)

    def batch_size(self, examples: int) -> int:
        return 32 if examples >= MANY_EXAMPLES else 16

    def learning_rate(self, width: int) -> float:
        return self.rate or (NARROW_LEARNING_RATE if width <= NARROW else LEARNING_RATE)

    def epochs_for(self, examples: int) -> int:
        """Return how often one network reads its examples."""
        needed = math.ceil(ENOUGH_STEPS * self.batch_size(examples) / max(examples, 1))
        fewest = FEWEST_EPOCHS_WITH_SPARE if self.spare in self.encoders else FEWEST_EPOCHS
        return self.epochs or min(max(needed, fewest), MOST_EPOCHS)


def default_recipe(
    language: str = "en", texts: Iterable[str] = (), *, multiple: bool = False
) -> Recipe:
    """Return the recipe with the encoders that INTERCODER_ENCODER names, or the language's.

    Given "" for the language's code, the texts tell it. `multiple` is for sets of labels.
    """
    is_english = embedding_for(language, texts) == DEFAULT_MODEL
    named = tuple(filter(None, map(str.strip, os.environ.get(SETTING, "").split(","))))
    if named or not is_english:
        return Recipe(named or (MULTILINGUAL,))
    return Recipe((ENGLISH,), spare=SECOND if multiple else "")


def is_installed() -> bool:
    return all(map(find_spec, LIBRARIES))


def check_installed() -> None:
    if not is_installed():
        raise InputError(NOT_INSTALLED)


def check_enough(different_texts: int) -> None:
    """Refuse gold that is too little to tell what the networks should count for."""
    if different_texts < MIN_SCORED:
        raise InputError(
            f"The thorough model needs at least {MIN_SCORED} different texts whose gold was made "
            f"with no suggestion in view, and there are {different_texts}."
        )
