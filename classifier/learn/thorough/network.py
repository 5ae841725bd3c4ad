"""One encoder with a score for each label on top."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from classifier.learn.thorough.windows import Window

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
# How many tokens are read at once. In training, each takes up to a megabyte.
TRAINING_TOKENS, READING_TOKENS = (1_024, 256) if DEVICE.type == "cpu" else (4_096, 4_096)
LENGTH_STEP = 4
# At 1, some dozens of windows that say nothing would drown the one that decides.
SHARPNESS = 5

Text = Sequence[Window]


class Network(torch.nn.Module):
    """Scores how far each label's log odds are above its usual ones."""

    def __init__(self, encoder: Any, columns: int) -> None:
        super().__init__()
        self.encoder = encoder
        # Few tokens occur in the gold, and the others would be left behind.
        encoder.get_input_embeddings().requires_grad_(False)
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
        longest = self.encoder.config.max_position_embeddings
        by_length: dict[int, list[int]] = defaultdict(list)
        for place, window in enumerate(windows):
            by_length[min(math.ceil(len(window) / LENGTH_STEP) * LENGTH_STEP, longest)] += [place]
        vectors = torch.zeros(len(windows), self.head.in_features, dtype=torch.float64)
        for length, places in by_length.items():
            rows = max(1, READING_TOKENS // length)
            for start in range(0, len(places), rows):
                some = places[start : start + rows]
                # A batch's shape sets the order of its sums, so a short one is filled up.
                batch = [windows[place] for place in some + some[:1] * (rows - len(some))]
                vectors[some] = self._vectors(batch, length)[: len(some)].cpu().double()
                on_batch()
        weight, bias = (one.cpu().double() for one in (self.head.weight, self.head.bias))
        own = vectors.split([len(text) for text in texts])
        scores = torch.stack([_strongest(one @ weight.T + bias) for one in own])
        return scores, torch.stack([one.mean(dim=0) for one in own])

    def _vectors(self, windows: Sequence[Window], length: int) -> Tensor:
        """The mean of each window's tokens."""
        padding = [self.encoder.config.pad_token_id or 0]
        ids = torch.tensor([w + padding * (length - len(w)) for w in windows], device=DEVICE)
        sizes = torch.tensor([[len(window)] for window in windows], device=DEVICE)
        mask = torch.arange(length, device=DEVICE) < sizes
        tokens = self.encoder(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        return (tokens * mask[..., None]).sum(dim=1) / sizes

    def to_bytes(self, *, tuned: bool) -> bytes:
        """Return the weights that training changes, or else the others, in half precision."""
        chosen = (one for one in self.named_parameters() if one[1].requires_grad == tuned)
        return save({name: weights.detach().to("cpu", torch.float16) for name, weights in chosen})

    def load(self, data: bytes) -> None:
        self.load_state_dict(load(data), strict=False)


def _strongest(scores: Tensor) -> Tensor:
    """A soft maximum over a text's windows: one sentence anywhere can decide a label."""
    return ((SHARPNESS * scores).logsumexp(dim=0) - math.log(len(scores))) / SHARPNESS
