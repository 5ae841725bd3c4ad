"""The steps of gradient descent that tune one network."""

import random
from collections.abc import Iterator, Sequence

import torch
from torch.nn import functional

from classifier.learn import Floats
from classifier.learn.thorough import Recipe
from classifier.learn.thorough.device import DEVICE, quick_arithmetic
from classifier.learn.thorough.evidence import usual_odds
from classifier.learn.thorough.network import TRAINING_TOKENS, Network, Text

WARM_UP = 0.1
# The optimiser's averages are not stored, so after a break they get these steps to settle.
STEPS_TO_SETTLE = 8
# So many batches are drawn together and sorted by length, which saves most padding.
SORTED_BATCHES = 20


def plan_batches(texts: Sequence[Text], recipe: Recipe, seed: int) -> list[list[int]]:
    """Return the texts of each step, for all epochs. They are the same after a break."""
    draw, size, batches = random.Random(seed), recipe.batch_size(len(texts)), []
    for _ in range(recipe.epochs_for(len(texts))):
        order, epoch = draw.sample(range(len(texts)), len(texts)), []
        for start in range(0, len(order), size * SORTED_BATCHES):
            some = order[start : start + size * SORTED_BATCHES]
            some.sort(key=lambda place: sum(map(len, texts[place])))
            epoch += [some[first : first + size] for first in range(0, len(some), size)]
        batches += draw.sample(epoch, len(epoch))
    return batches


def descend(
    network: Network,
    texts: Sequence[Text],
    targets: Floats,
    batches: list[list[int]],
    recipe: Recipe,
    *,
    multiple: bool,
    first: int,
) -> Iterator[tuple[int, bool]]:
    """Take the steps from `first` on. Yield how many are done, and whether one has just ended."""
    rate = recipe.learning_rate(network.head.in_features)
    tuned = [weights for weights in network.encoder.parameters() if weights.requires_grad]
    groups = [{"params": tuned}, {"params": list(network.head.parameters())}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    usual = torch.tensor(usual_odds(targets, multiple=multiple), device=DEVICE)
    loss = functional.binary_cross_entropy_with_logits if multiple else functional.cross_entropy
    full = max(map(len, batches))
    network.train()
    for step in range(first, len(batches)):
        share = min(
            (step + 1) / (WARM_UP * len(batches)),
            (len(batches) - step) / ((1 - WARM_UP) * len(batches)),
            1,
        )
        share *= min((step - first + 1) / STEPS_TO_SETTLE, 1) if first else 1
        for group, highest in zip(optimiser.param_groups, (rate, recipe.head_rate), strict=True):
            group["lr"] = share * highest
        for some in _fitting_in_memory(batches[step], texts):
            with quick_arithmetic():
                odds = usual + network([texts[place] for place in some])
            wanted = torch.tensor(targets[some], device=DEVICE)
            (loss(odds, wanted, reduction="sum") / full).backward()
            yield step, False
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        yield step + 1, True


def _fitting_in_memory(batch: list[int], texts: Sequence[Text]) -> Iterator[list[int]]:
    some: list[int] = []
    windows = longest = 0
    for place in batch:
        own = texts[place]
        if some and (windows + len(own)) * max(longest, len(own[0])) > TRAINING_TOKENS:
            yield some
            some, windows, longest = [], 0, 0
        some, windows, longest = [*some, place], windows + len(own), max(longest, len(own[0]))
    yield some
