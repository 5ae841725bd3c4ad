"""Sentence embeddings from an ONNX model that runs on this machine."""

import hashlib
import importlib
import logging
import os
import re
import shutil
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from annotation.errors import InputError
from classifier.learn import Example, Floats, VectorCache
from classifier.learn.targets import Opening, as_read_by, is_long, masked, mentions, nearest_of

SETTING = "INTERCODER_EMBEDDINGS"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
# What is converted if a model has no ONNX file.
CONFIG, PYTORCH_WEIGHTS = "config.json", "model.safetensors"
# The output of each layer in an export of BERT or one of its kin.
LAYER_OUTPUT = re.compile(r"/layer\.\d+/output/LayerNorm/(Add_1|LayerNormalization)_output_0$")
# A longer text is read in several windows.
WINDOW_TOKENS = 256
THREADS = min(4, os.cpu_count() or 1)
NETWORK_SECONDS = 5
BATCH = 500
MODEL_DIGITS = 8
LIBRARIES = ("onnxruntime", "onnx", "tokenizers")
# The libraries read these as they are imported. onnxruntime's own switch comes too late.
LIBRARY_SETTINGS = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Only a plain download gives up when it stalls: after six silences of this length.
    "HF_HUB_DISABLE_XET": "1",
    "HF_HUB_DOWNLOAD_TIMEOUT": str(NETWORK_SECONDS),
}
os.environ.update(LIBRARY_SETTINGS)

logger = logging.getLogger(__name__)


class VectorsInMemory:
    """A `VectorCache` for one run, so that several questions embed each text once."""

    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}

    def get_many(self, keys: Sequence[str]) -> Mapping[str, bytes]:
        return {key: self._entries[key] for key in keys if key in self._entries}

    def set_many(self, entries: Mapping[str, bytes]) -> None:
        self._entries |= entries


class Embedder:
    """Gives each example the mean of its tokens' vectors, those near its target counting most.

    It reads the last layer, and one two thirds of the way in if it can find the layers. The last
    is trained to tell topics apart, and drops much of the tone and stance that labels turn on.
    """

    def __init__(self, name: str, folder: Path, cache: VectorCache | None = None) -> None:
        self.name = name
        self.cache = cache
        self._weights = _weights_in(folder)
        self._folder = folder
        with self._weights.open("rb") as file:
            # Vectors of two models must never mix, even if one replaces the other in a folder.
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def embed(
        self, examples: Sequence[Example], progress: Callable[[float], None] | None = None
    ) -> Floats:
        """Examples × layers × dimensions, the last layer first. Each vector has length 1."""
        blocks = []
        for start in range(0, len(examples), BATCH):
            blocks.append(self._embed_batch(examples[start : start + BATCH]))
            if progress:
                progress(min(1, (start + BATCH) / len(examples)))
        return np.concatenate(blocks)

    def _embed_batch(self, examples: Sequence[Example]) -> Floats:
        keys = list(map(self._key, examples))
        known = dict(self.cache.get_many(keys)) if self.cache is not None else {}
        missing = {key: one for key, one in zip(keys, examples, strict=True) if key not in known}
        new = dict(zip(missing, self._compute(list(missing.values())), strict=True))
        if new and self.cache is not None:
            self.cache.set_many(new)
        known |= new
        return _unpacked([known[key] for key in keys])

    def _key(self, example: Example) -> str:
        # The vector of a whole long text must not be taken for that of its opening.
        is_whole = not isinstance(example, Opening) and is_long(masked(example)[0])
        model = self.digest[-MODEL_DIGITS:] if is_whole else self.digest[:MODEL_DIGITS]
        return text_key(example) + model

    def _compute(self, examples: list[Example]) -> list[bytes]:
        if not examples:
            return []
        self._model  # noqa: B018 (read once, before the threads need it)
        with ThreadPoolExecutor(THREADS) as threads:
            return list(map(_packed, threads.map(self._vectors, examples)))

    def _vectors(self, example: Example) -> Floats:
        text, places = mentions(example)
        first = self._model[0].encode(text)
        windows = [first] if isinstance(example, Opening) else [first, *first.overflowing]
        whole, near = [], []
        for window in windows:
            tokens = self._tokens(window.ids)
            whole.append(tokens.sum(axis=1))
            spans = [span for span in window.offsets if span[1]] or [(0, 0)]
            start, end = spans[0][0], spans[-1][1]
            within = places[bisect_left(places, start) : bisect_left(places, end)]
            if centres := [at for at in map(window.char_to_token, within) if at is not None]:
                away = np.arange(tokens.shape[1]) - nearest_of(centres, tokens.shape[1])
                near.append(np.exp(-abs(away) / 3) @ tokens)
        if near and len(windows) > 1:
            # An article can bear on its target far from any mention of it.
            return unit(np.sum(near, axis=0)) + unit(np.sum(whole, axis=0))
        return np.sum(near or whole, axis=0)

    def _tokens(self, token_ids: list[int]) -> Floats:
        """Layers × tokens × dimensions."""
        session = self._model[1]
        # One window a run: a quantised model scales by batch, so a batch would change the vector.
        ids = np.array([token_ids or [0]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        feed = {needed.name: given[needed.name] for needed in session.get_inputs()}
        return np.stack([np.atleast_2d(layer[0]) for layer in session.run(None, feed)])

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # One text gains little from more threads, so each thread takes texts of its own.
        options.intra_op_num_threads = 1
        try:
            tokenizer = Tokenizer.from_file(str(self._folder / TOKENIZER))
            network = _with_inner_layer(self._weights)
            session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        except Exception as error:  # These libraries share no error class.
            raise InputError(f"The embedding model in {self._folder} cannot be read.") from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(WINDOW_TOKENS)
        return tokenizer, session


def text_key(example: Example) -> str:
    """Return 24 hex digits that name what is embedded, by which a text's vectors are found."""
    return hashlib.blake2b(repr(masked(example)).encode(), digest_size=12).hexdigest()


def stored_keys(examples: Sequence[Example]) -> set[str]:
    """Return every `text_key` under which any edition may have kept these examples' vectors."""
    return set(map(text_key, [*examples, *as_read_by(1, examples)]))


def _with_inner_layer(weights: Path) -> bytes:
    import onnx

    network = onnx.load(weights)
    graph = network.graph
    del graph.output[1:]
    layers = [name for node in graph.node for name in node.output if LAYER_OUTPUT.search(name)]
    gives_tokens = len(graph.output[0].type.tensor_type.shape.dim) == 3
    if gives_tokens and len(layers) > 1:
        graph.output.add(name=layers[2 * (len(layers) + 1) // 3 - 1])
    return network.SerializeToString()


def _packed(vectors: Floats) -> bytes:
    """The number of layers, then a byte for each dimension: a million items take under 1 GB."""
    largest = np.maximum(abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return bytes([len(vectors)]) + np.rint(127 * vectors / largest).astype(np.int8).tobytes()


def _unpacked(packed: Sequence[bytes]) -> Floats:
    table = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1)
    return unit(table[:, 1:].reshape(len(packed), table[0, 0], -1).astype(np.float32))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def load(
    download_to: Path | None = None,
    *,
    cache: VectorCache | None = None,
    source: str | None = None,
    default: str = DEFAULT_MODEL,
) -> Embedder | None:
    """Return an embedding model, or None if it is `off` or cannot be had.

    Args:
        download_to: Where a model given by name is downloaded, once. Without it, that is Hugging
            Face's usual cache.
        cache: Keeps vectors, so that no text is embedded twice.
        source: A model's name, a folder, or "off". By default, what INTERCODER_EMBEDDINGS says.
        default: Which of our two models to use if neither names one. A stored model may give the
            name, so any other is taken for the English one and never downloaded.

    >>> load(source="off") is None
    True
    """
    if not (source := (source or os.environ.get(SETTING, "")).strip()):
        wants_other = default == MULTILINGUAL_MODEL
        found = load(download_to, cache=cache, source=default) if wants_other else None
        return found or load(download_to, cache=cache, source=DEFAULT_MODEL)
    if source.lower() == "off":
        return None
    try:
        for library in LIBRARIES:
            importlib.import_module(library)
    except ImportError:
        logger.warning("%s cannot be imported: using words and characters only.", library)
        return None
    path = Path(source).expanduser()
    if path.is_dir():
        return Embedder(path.resolve().name, path, cache)
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source):
        raise InputError(
            f'{SETTING} must be "off", a folder or a name such as {DEFAULT_MODEL}, '
            f'and there is no folder "{source}".'
        )
    folder = _fetch(source, download_to)
    return Embedder(source, folder, cache) if folder else None


def _weights_in(folder: Path) -> Path:
    found = [folder / name for name in WEIGHTS if (folder / name).is_file()]
    if not found or not (folder / TOKENIZER).is_file():
        raise InputError(f"The embedding model in {folder} needs model.onnx and {TOKENIZER}.")
    return found[0]


def _fetch(name: str, download_to: Path | None) -> Path | None:
    import huggingface_hub as hub

    for cache_dir in (download_to, None):
        if (converted := _converted_folder(name, cache_dir)).is_dir():
            return converted
        if name == MULTILINGUAL_MODEL:
            continue
        paths = [hub.try_to_load_from_cache(name, f, cache_dir) for f in (TOKENIZER, *WEIGHTS)]
        if isinstance(paths[0], str) and any(isinstance(path, str) for path in paths[1:]):
            return Path(paths[0]).parent
    try:
        try:
            folder = _download(name, download_to, token=False)
        except hub.errors.RepositoryNotFoundError:
            # Only a private or gated model gets the token that Hugging Face's tools have stored.
            if name in (DEFAULT_MODEL, MULTILINGUAL_MODEL) or not (token := hub.get_token()):
                raise
            folder = _download(name, download_to, token=token)
        if folder:
            return folder
        reason = "it lacks a tokenizer, or both an ONNX file and the weights of a BERT model"
    except Exception as error:  # The hub's client raises its HTTP library's errors as they are.
        reason = type(error).__name__
    instead = (
        "going on without it" if name == MULTILINGUAL_MODEL else "using words and characters only"
    )
    logger.warning("Could not download %s (%s): %s.", name, reason, instead)
    return None


def _download(name: str, download_to: Path | None, *, token: str | bool) -> Path | None:
    import huggingface_hub as hub

    def fetched(file: str, into: Path | None = download_to) -> Path | None:
        try:
            # A download retries for minutes, so ask once, briefly, whether the hub answers.
            address = hub.hf_hub_url(name, file)
            hub.get_hf_file_metadata(address, token=token, timeout=NETWORK_SECONDS)
        except hub.errors.EntryNotFoundError:
            return None
        return Path(hub.hf_hub_download(name, file, cache_dir=into, token=token))

    # Our own conversion is a quarter of the size of that model's ONNX file.
    if name == MULTILINGUAL_MODEL or not any(map(fetched, WEIGHTS)):
        return _convert(_converted_folder(name, download_to), fetched)
    tokenizer = fetched(TOKENIZER)
    return tokenizer.parent if tokenizer else None


def _converted_folder(name: str, download_to: Path | None) -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return (download_to or Path(HF_ASSETS_CACHE, "intercoder")) / name.replace("/", "--")


def _convert(folder: Path, fetched: Callable[[str, Path], Path | None]) -> Path | None:
    """Make the folder from a model's PyTorch weights, which are then deleted."""
    from filelock import FileLock

    from classifier.learn import bert_network

    work = folder.with_name(f"{folder.name}.download")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.is_dir():
            return folder
        if not (config := fetched(CONFIG, work)) or not bert_network.is_supported(config):
            return None
        tokenizer, weights = fetched(TOKENIZER, work), fetched(PYTORCH_WEIGHTS, work)
        if not (tokenizer and weights):
            return None
        (made := work / "converted").mkdir(exist_ok=True)
        (made / "model.onnx").write_bytes(bert_network.convert(config, weights))
        shutil.copyfile(tokenizer, made / TOKENIZER)
        made.rename(folder)
        shutil.rmtree(work)
    return folder
