"""A thorough model's networks, once trained. PyTorch is imported when they first score a text."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load, save
from scipy import special

from classifier.learn import Example, Floats, Indices, precise
from classifier.learn.embeddings import unit
from classifier.learn.thorough import Files, Recipe

if TYPE_CHECKING:
    from classifier.learn.thorough.network import FrozenStates, Network
    from classifier.learn.thorough.windows import Windows

MANIFEST = "manifest.json"
VOTERS, SHARPNESS = 30, 20
# The vote starts from each label's usual share, which counts for this much.
PRIOR_VOTE = 0.1
CELLS = 8_000_000


def manifest(recipe: Recipe, columns: int, *, multiple: bool, digest: str) -> bytes:
    described = {"recipe": asdict(recipe), "columns": columns, "multiple": multiple}
    return json.dumps(described | {"digest": digest}).encode()


def encoder_file(encoder: int, part: str) -> str:
    return f"encoder-{encoder}.{part}"


def network_file(encoder: int, fold: int, part: str = "safetensors") -> str:
    return f"network-{encoder}-{fold}.{part}"


def voters_to_bytes(vectors: Floats, targets: Floats) -> bytes:
    return save({"vectors": vectors.astype(np.float16), "targets": targets.astype(np.float16)})


def usual_odds(targets: Floats, *, multiple: bool) -> Floats:
    return _odds(_usual_share(targets), multiple=multiple)


def _usual_share(targets: Floats) -> Floats:
    return (targets.sum(axis=0) + 0.5) / (len(targets) + 1)


def _odds(shares: Floats, *, multiple: bool) -> Floats:
    return special.logit(shares) if multiple else np.log(shares)


class Networks:
    """The `Evidence` of a thorough model.

    A text that it learnt from is scored by the networks that never saw that text's fold. Any other
    gets the mean of all, so the networks that were scored on held-out gold are those that serve.
    """

    # `tuning.fine_tune` sets these, for the training of the blend.
    folds: Indices
    held_out: Floats

    def __init__(self, files: Files) -> None:
        self._files = files
        described = json.loads(files[MANIFEST])
        self.recipe = Recipe(**described["recipe"])
        self._columns, self._multiple = described["columns"], described["multiple"]
        self.names: tuple[str, ...] = ("fine-tuned", "tuned neighbours")
        self.names = self.names[: 1 + self.recipe.neighbours]
        # Called after each batch. It may raise, to stop the work.
        self.on_batch: Callable[[], None] = lambda: None
        # By encoder, what its frozen layers made of the texts that are being scored.
        self.kept: dict[int, FrozenStates] = {}
        self._loaded: dict[tuple[int, int], Network] = {}

    def scores(self, examples: Sequence[Example], fold: int) -> Floats:
        try:
            return self.scores_from_kept(examples, fold)
        finally:
            for kept in self.kept.values():
                kept.clear()

    def scores_from_kept(self, examples: Sequence[Example], fold: int) -> Floats:
        """Return `scores`, and leave in `kept` what is there and what they add."""
        found = []
        for encoder, windows in enumerate(self._windows):
            texts = [windows.of(example) for example in examples]
            for own in range(self.recipe.folds) if fold < 0 else [int(fold)]:
                scores, vectors = self._network(encoder, own).read(texts, self.on_batch)
                kinds = [scores.numpy()]
                if self.recipe.neighbours:
                    kinds.append(self._vote(encoder, own, vectors.numpy()))
                found.append(kinds)
        mean = np.mean(found, axis=0)
        # Of labels that exclude each other, only the differences count.
        centre = 0 if self._multiple else mean.mean(axis=2, keepdims=True)
        return (mean - centre).astype(np.float32)

    def _vote(self, encoder: int, fold: int, vectors: Floats) -> Floats:
        voters = load(self._files[network_file(encoder, fold, "voters")])
        known, targets = precise(voters["vectors"]), precise(voters["targets"])
        centre, count = known.mean(axis=0), min(VOTERS, len(known))
        known, votes = unit(known - centre), []
        for some in np.array_split(vectors, 1 + len(vectors) * len(known) // CELLS):
            similar = unit(some - centre) @ known.T
            nearest = np.argpartition(similar, -count, axis=1)[:, -count:]
            weights = special.softmax(SHARPNESS * np.take_along_axis(similar, nearest, 1), axis=1)
            votes.append(np.einsum("qn,qnl->ql", weights, targets[nearest]))
        shares = (np.concatenate(votes) + PRIOR_VOTE * _usual_share(targets)) / (1 + PRIOR_VOTE)
        return _odds(shares, multiple=self._multiple) - usual_odds(targets, multiple=self._multiple)

    @cached_property
    def _windows(self) -> list["Windows"]:
        return [
            windows_of(self._files, encoder, self.recipe)
            for encoder in range(len(self.recipe.encoders))
        ]

    def _network(self, encoder: int, fold: int) -> "Network":
        from classifier.learn.thorough import encoders
        from classifier.learn.thorough.network import FrozenStates, Network

        if (encoder, fold) not in self._loaded:
            shape = encoders.untrained(self._files[encoder_file(encoder, "config")])
            kept = self.kept.setdefault(encoder, FrozenStates())
            made = Network(shape, self._columns, self.recipe.frozen, kept)
            made.load(self._files[network_file(encoder, fold)])
            if kin := [one for (own, _), one in self._loaded.items() if own == encoder]:
                made.share_frozen(kin[0])
            else:
                made.load(self._files[encoder_file(encoder, "frozen")])
            self._loaded[encoder, fold] = made.for_reading_only()
        return self._loaded[encoder, fold]


def windows_of(files: Files, encoder: int, recipe: Recipe) -> "Windows":
    from classifier.learn.thorough.windows import Windows

    config = json.loads(files[encoder_file(encoder, "config")])
    tokenizer = files[encoder_file(encoder, "tokenizer")]
    return Windows(tokenizer, config.get("max_position_embeddings", 512), context=recipe.context)
