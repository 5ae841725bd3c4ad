"""Fine-tunes a network for each encoder and fold, and goes on from where it was stopped."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from annotation.codebook import LabelIds, Question
from annotation.progress import Progress, no_progress
from classifier.learn import Example, Floats
from classifier.learn.features import descriptions
from classifier.learn.folds import assign_folds, text_keys
from classifier.learn.model import CHUNK, gold_table
from classifier.learn.thorough import Files, Recipe, check_enough, costs, encoders, evidence
from classifier.learn.thorough.descent import descend, plan_batches
from classifier.learn.thorough.device import DEVICE
from classifier.learn.thorough.evidence import MANIFEST, Networks, encoder_file, network_file
from classifier.learn.thorough.network import FrozenStates, Network, Text

# The most work that a kill can lose.
SAVE_SECONDS = 300
TUNING_SHARE = 0.95
# A rough guess at how much quicker a GPU is than plain cores, until a training has been timed.
GPU_SPEED_UP = 20


def fitted_here(recipe: Recipe, examples: Sequence[Example], pace: float | None = None) -> Recipe:
    """Return `costs.fitted` for a pace that was measured, or else for this computer."""
    pace = pace or costs.usual_pace() * (1 if DEVICE.type == "cpu" else GPU_SPEED_UP)
    return costs.fitted(recipe, len(examples), sum(len(one.text) for one in examples), pace)


def fine_tune(
    question: Question,
    examples: Sequence[Example],
    answers: Sequence[LabelIds],
    recipe: Recipe,
    *,
    files: Files | None = None,
    votes: Floats | None = None,
    download_to: Path | None = None,
    progress: Progress = no_progress,
) -> Networks:
    """Tune the networks on gold, and score each example with those that never saw it.

    Args:
        question: A question with labels.
        examples: The texts that have gold.
        answers: Each example's gold.
        recipe: From `default_recipe` and `fitted_here`.
        files: Where the weights go. What it holds of the same training is not done again.
        votes: For `recipe.soft_labels`, the share of each example's annotators who gave each label,
            in a table like `model.gold_table`.
        download_to: Where an encoder that is given by name is downloaded, once.
        progress: Is told of every step. It may raise, to stop the work.

    Returns:
        The `evidence` for `trainer.train`, which must be given the same examples.
    """
    keys, files = text_keys(examples), {} if files is None else files
    check_enough(len({*keys}))
    targets = gold_table(question, [question.resolve(one) for one in answers]).astype(np.float32)
    if votes is not None:
        targets += np.float32(recipe.soft_labels) * (votes.astype(np.float32) - targets)
    folds = assign_folds(examples, recipe.folds)
    if not folds.any():
        # The documents repeat each other's texts, and a network would have none to learn from.
        folds = assign_folds(examples, recipe.folds, by_document=False)
    # In an order of their own, so that the order of a file's rows does not change the model.
    read = [one if recipe.context else Example(one.text, one.target) for one in examples]
    order = sorted(range(len(keys)), key=lambda n: (keys[n], repr((read[n], answers[n]))))
    learnt, wanted, fold_of = [read[n] for n in order], targets[order], folds[order]
    if recipe.definitions:
        positions, described = zip(*descriptions(question), strict=True)
        learnt += described
        wanted = np.r_[wanted, np.eye(wanted.shape[1], dtype=np.float32)[list(positions)]]
        fold_of = np.r_[fold_of, [-1] * len(described)]
    recipe = _keep_only_own(files, recipe, question, ascii((learnt, fold_of.tolist())), wanted)

    count = len(recipe.encoders) * recipe.folds
    kept = {encoder: FrozenStates() for encoder in range(len(recipe.encoders))}
    for number in range(count):
        encoder, fold = divmod(number, recipe.folds)
        if network_file(encoder, fold) in files:
            continue

        def report(share: float, number: int = number) -> None:
            step = f"Fine-tuning network {number + 1} of {count}"
            progress(step, TUNING_SHARE * (number + share) / count)

        progress("Fetching the encoder", TUNING_SHARE * number / count)
        folder = encoders.find(recipe.encoders[encoder], download_to)
        torch.manual_seed(number)
        network = Network(
            encoders.pretrained(folder), wanted.shape[1], recipe.frozen, kept[encoder]
        )
        _store_encoder(files, encoder, folder, network)
        network.to(DEVICE)
        windows = evidence.windows_of(files, encoder, recipe)
        seen = np.flatnonzero(fold_of != fold)
        every = [windows.of(one) for one in learnt]
        reading = partial(progress, "Reading the gold", TUNING_SHARE * number / count)
        network.read_frozen(every, reading)
        texts = [every[n] for n in seen]
        _tune(network, texts, wanted[seen], recipe, question, files, number, report)
        del network

    networks = Networks(files)
    networks.folds, networks.kept = folds, kept
    networks.held_out = np.zeros((len(networks.names), *targets.shape), np.float32)
    networks.on_batch = lambda: progress("Scoring the held-out gold", TUNING_SHARE)
    for fold in np.unique(folds).tolist():
        held = np.flatnonzero(folds == fold)
        for some in np.split(held, range(CHUNK, len(held), CHUNK)):
            own = [examples[n] for n in some]
            networks.held_out[:, some] = networks.scores_from_kept(own, fold)
    for states in kept.values():
        states.clear()
    networks.on_batch = lambda: None
    return networks


def _keep_only_own(
    files: Files, recipe: Recipe, question: Question, learnt: str, wanted: Floats
) -> Recipe:
    """Empty the files unless they are of this very training: others may have seen any fold.

    Return the recipe. One that has begun stays as it was fitted, whatever the pace is now.
    """
    digest = hashlib.sha256(learnt.encode() + wanted.tobytes()).hexdigest()
    describe = partial(
        evidence.manifest, columns=wanted.shape[1], multiple=question.multiple, digest=digest
    )
    if found := files.get(MANIFEST):
        stored = Recipe(**json.loads(found)["recipe"])
        names = tuple(stored.encoders) if recipe.spare else recipe.encoders
        begun = replace(recipe, encoders=names, frozen=stored.frozen)
        if found == describe(begun):
            return begun
    for name in list(files):
        del files[name]
    files[MANIFEST] = describe(recipe)
    return recipe


def _store_encoder(files: Files, encoder: int, folder: Path, network: Network) -> None:
    """Keep what the networks of one encoder share, so that they never need its folder again."""
    if encoder_file(encoder, "frozen") not in files:
        files[encoder_file(encoder, "config")] = (folder / encoders.CONFIG).read_bytes()
        files[encoder_file(encoder, "tokenizer")] = (folder / encoders.TOKENIZER).read_bytes()
        files[encoder_file(encoder, "frozen")] = network.to_bytes(tuned=False)
    # It learns on top of the frozen weights as they are stored, in half precision.
    network.load(files[encoder_file(encoder, "frozen")])


def _tune(
    network: Network,
    texts: Sequence[Text],
    targets: Floats,
    recipe: Recipe,
    question: Question,
    files: Files,
    number: int,
    report: Callable[[float], None],
) -> None:
    encoder, fold = divmod(number, recipe.folds)
    prefix = network_file(encoder, fold, "step-")

    def saved_steps() -> list[int]:
        return sorted(int(name.removeprefix(prefix)) for name in files if name.startswith(prefix))

    def save(name: str) -> None:
        earlier = saved_steps()
        files[name] = network.to_bytes(tuned=True)
        for step in earlier:
            del files[f"{prefix}{step}"]

    if first := max(saved_steps(), default=0):
        network.load(files[f"{prefix}{first}"])
    batches, saved_at = plan_batches(texts, recipe, number), time.monotonic()
    for done, is_whole in descend(
        network, texts, targets, batches, recipe, multiple=question.multiple, first=first
    ):
        if is_whole and time.monotonic() - saved_at >= SAVE_SECONDS:
            save(f"{prefix}{done}")
            saved_at = time.monotonic()
        report(done / len(batches))
    if recipe.neighbours:
        vectors = network.read(texts, lambda: report(1))[1].numpy()
        files[network_file(encoder, fold, "voters")] = evidence.voters_to_bytes(vectors, targets)
    save(network_file(encoder, fold))
