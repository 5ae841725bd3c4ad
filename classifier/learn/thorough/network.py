"""One encoder with a score for each label on top."""

import math
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from classifier.learn.thorough.device import DEVICE, has_bfloat16, quick_arithmetic
from classifier.learn.thorough.windows import Window

# How many tokens are read at once. In training, each takes up to a megabyte.
TRAINING_TOKENS, READING_TOKENS = (1_024, 256) if DEVICE.type == "cpu" else (4_096, 4_096)
LENGTH_STEP = 4
# At 1, some dozens of windows that say nothing would drown the one that decides.
SHARPNESS = 5

# What the frozen layers make of the texts is kept up to this size: 650,000 tokens of RoBERTa's.
KEPT_BYTES = 10**9

Text = Sequence[Window]


class FrozenStates:
    """What the frozen layers gave for each window. The networks of one encoder share it."""

    def __init__(self) -> None:
        self.of_window: dict[Window, Tensor] = {}
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes >= KEPT_BYTES

    def keep(self, window: Window, states: Tensor) -> None:
        if not self.is_full:
            self.of_window[window] = states
            self._bytes += states.nbytes

    def clear(self) -> None:
        self.of_window, self._bytes = {}, 0


class Network(torch.nn.Module):
    """Scores how far each label's log odds are above its usual ones."""

    def __init__(self, encoder: Any, columns: int, frozen: float, kept: FrozenStates) -> None:
        super().__init__()
        self.encoder, self._kept = encoder, kept
        # Few tokens occur in the gold, and the others would be left behind.
        encoder.get_input_embeddings().requires_grad_(False)
        layers = self._stack.layer
        self._frozen = min(round(frozen * len(layers)), len(layers) - 1)
        if self._frozen:
            encoder.requires_grad_(False)
            layers[self._frozen :].requires_grad_(True)
        self.head = torch.nn.Linear(encoder.config.hidden_size, columns)
        torch.nn.init.normal_(self.head.weight, std=0.02)
        torch.nn.init.zeros_(self.head.bias)

    def forward(self, texts: Sequence[Text]) -> Tensor:
        """Score a batch for training."""
        windows = [window for text in texts for window in text]
        length = max(map(len, windows))
        step = max(1, TRAINING_TOKENS // length)
        if len(windows) <= step:
            vectors = self._vectors(windows, length)
        else:
            # Each run is worked out again for its gradient, so that any length fits in memory.
            runs = (windows[start : start + step] for start in range(0, len(windows), step))
            vectors = torch.cat(
                [checkpoint(self._vectors, run, length, use_reentrant=False) for run in runs]
            )
        scores = self.head(vectors).float().split([len(text) for text in texts])
        return torch.stack([_strongest(own) for own in scores])

    @torch.inference_mode()
    def read(self, texts: Sequence[Text], on_batch: Callable[[], None]) -> tuple[Tensor, Tensor]:
        """Return each text's scores and its vector. They do not depend on the other texts."""
        self.eval()
        windows = [window for text in texts for window in text]
        self.read_frozen(texts, on_batch)
        vectors = torch.zeros(len(windows), self.head.in_features, dtype=torch.float64)
        for places, batch, length in self._batches(windows):
            with quick_arithmetic():
                vectors[places] = self._vectors(batch, length)[: len(places)].cpu().double()
            on_batch()
        weight, bias = (one.cpu().double() for one in (self.head.weight, self.head.bias))
        own = vectors.split([len(text) for text in texts])
        scores = torch.stack([_strongest(one @ weight.T + bias) for one in own])
        return scores, torch.stack([one.mean(dim=0) for one in own])

    def read_frozen(self, texts: Sequence[Text], on_batch: Callable[[], None]) -> None:
        """Pass the texts through the frozen layers now, as far as the results can be kept."""
        windows = [window for text in texts for window in text] if self._frozen else []
        for _ in self._new_states(windows):
            on_batch()
            if self._kept.is_full:
                return

    def _batches(self, windows: Sequence[Window]) -> Iterator[tuple[list[int], list[Window], int]]:
        """Yield the places, windows and length of batches in which no row affects another."""
        longest = self.encoder.config.max_position_embeddings
        by_length: dict[int, list[int]] = defaultdict(list)
        for place, window in enumerate(windows):
            by_length[min(math.ceil(len(window) / LENGTH_STEP) * LENGTH_STEP, longest)] += [place]
        for length, places in by_length.items():
            rows = max(1, READING_TOKENS // length)
            for start in range(0, len(places), rows):
                some = places[start : start + rows]
                # A batch's shape sets the order of its sums, so a short one is filled up.
                yield some, [windows[at] for at in some + some[:1] * (rows - len(some))], length

    def _new_states(self, windows: Sequence[Window]) -> Iterator[dict[Window, Tensor]]:
        """Yield, a batch at a time, the frozen layers' states of windows that have none kept."""
        new = [one for one in dict.fromkeys(windows) if one not in self._kept.of_window]
        for _, batch, length in self._batches(new):
            was_training = self.encoder.training
            self.encoder.eval()
            with torch.no_grad(), quick_arithmetic():
                tokens = self._tokens(batch, length, slice(self._frozen))[0]
            self.encoder.train(was_training)
            pairs = dict(zip(batch, tokens, strict=True)).items()
            found = {one: states[: len(one)].to("cpu", torch.float16) for one, states in pairs}
            for window, states in found.items():
                self._kept.keep(window, states)
            yield found

    def _vectors(self, windows: Sequence[Window], length: int) -> Tensor:
        """The mean of each window's tokens."""
        start = None
        if self._frozen:
            states = ChainMap(*self._new_states(windows), self._kept.of_window)
            start = torch.zeros(len(windows), length, self.head.in_features, device=DEVICE)
            for row, window in zip(start, windows, strict=True):
                row[: len(window)] = states[window]
        tokens, mask = self._tokens(windows, length, slice(self._frozen, None), start)
        return (tokens * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)

    def _tokens(
        self, windows: Sequence[Window], length: int, layers: slice, start: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Run these layers alone, from `start` or the embeddings. Also tell what is no padding."""
        padding = (self.encoder.config.pad_token_id or 0,)
        ids = torch.tensor([w + padding * (length - len(w)) for w in windows], device=DEVICE)
        sizes = torch.tensor([[len(window)] for window in windows], device=DEVICE)
        mask = torch.arange(length, device=DEVICE) < sizes
        with ExitStack() as undo:
            undo.callback(setattr, self._stack, "layer", self._stack.layer)
            self._stack.layer = self._stack.layer[layers]
            undo.enter_context(self.encoder.embeddings.register_forward_hook(lambda *_: start))
            return self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state, mask

    @property
    def _stack(self) -> Any:
        """The part of the encoder that holds its list of layers."""
        is_distilled = self.encoder.config.model_type == "distilbert"
        return self.encoder.transformer if is_distilled else self.encoder.encoder

    def for_reading_only(self) -> "Network":
        """Move it to the device, and round its matrices once in place of in every batch."""
        for module in self.encoder.modules():
            if isinstance(module, torch.nn.Linear) and has_bfloat16():
                module.to(torch.bfloat16)
        return self.to(DEVICE)

    def share_frozen(self, other: "Network") -> None:
        """Use the other's copy of the weights that are never tuned, which are most of them."""
        frozen = {name: one for name, one in other.named_parameters() if not one.requires_grad}
        self.load_state_dict(frozen, strict=False, assign=True)

    def to_bytes(self, *, tuned: bool) -> bytes:
        """Return the weights that training changes, or else the others, in half precision."""
        chosen = (one for one in self.named_parameters() if one[1].requires_grad == tuned)
        return save({name: weights.detach().to("cpu", torch.float16) for name, weights in chosen})

    def load(self, data: bytes) -> None:
        self.load_state_dict(load(data), strict=False)


def _strongest(scores: Tensor) -> Tensor:
    """A soft maximum over a text's windows: one sentence anywhere can decide a label."""
    return ((SHARPNESS * scores).logsumexp(dim=0) - math.log(len(scores))) / SHARPNESS
