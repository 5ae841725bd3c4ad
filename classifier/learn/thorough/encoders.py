"""Pretrained encoders, from Hugging Face or a folder. Only JSON and safetensors are ever read."""

import json
import re
from pathlib import Path
from typing import Any

import torch
import transformers

from annotation.errors import InputError
from classifier.learn.embeddings import NETWORK_SECONDS, TOKENIZER
from classifier.learn.thorough import ENGLISH, SETTING

CONFIG, WEIGHTS = "config.json", "model.safetensors"
NEEDED = (CONFIG, TOKENIZER, WEIGHTS)
FAMILIES = ("bert", "distilbert", "mpnet", "roberta", "xlm-roberta")
# Any other kind of attention can be a name under which transformers downloads code.
_OWN_CODE_ONLY = {"attn_implementation": "eager", "trust_remote_code": False}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def find(source: str, download_to: Path | None) -> Path:
    """Return the folder of an encoder. One that is given by name is downloaded once."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source):
            raise InputError(
                f"{SETTING} must be a folder or a name such as {ENGLISH}, "
                f'and there is no folder "{source}".'
            )
        folder = _fetch(source, download_to)
    if lacking := [name for name in NEEDED if not (folder / name).is_file()]:
        raise InputError(f"The encoder in {folder} lacks {' and '.join(lacking)}.")
    return folder


def pretrained(folder: Path) -> Any:
    try:
        return transformers.AutoModel.from_pretrained(
            folder,
            config=_config((folder / CONFIG).read_bytes()),
            dtype=torch.float32,
            use_safetensors=True,
            local_files_only=True,
            **_OWN_CODE_ONLY,
        )
    except InputError:
        raise
    except Exception as error:  # These libraries share no error class.
        raise InputError(f"The encoder in {folder} cannot be read.") from error


def untrained(config: bytes) -> Any:
    """Return an encoder of this shape, to load tuned weights into."""
    return transformers.AutoModel.from_config(
        _config(config), dtype=torch.float32, **_OWN_CODE_ONLY
    )


def _config(data: bytes) -> Any:
    """Keep only the family's own settings: others can name code to run, or a pickle to open."""
    given = json.loads(data)
    if (family := given.get("model_type")) not in FAMILIES:
        raise InputError(
            f'An encoder\'s model_type must be one of {", ".join(FAMILIES)}, and not "{family}".'
        )
    own = transformers.AutoConfig.for_model(family).to_dict().keys()
    own -= transformers.PreTrainedConfig().to_dict().keys()
    return transformers.AutoConfig.for_model(family, **{k: given[k] for k in own & given.keys()})


def _fetch(name: str, download_to: Path | None) -> Path:
    import huggingface_hub as hub

    for cache_dir in (download_to, None):
        paths = [hub.try_to_load_from_cache(name, file, cache_dir) for file in NEEDED]
        if all(isinstance(path, str) for path in paths):
            return Path(str(paths[0])).parent
    try:
        # A download retries for minutes, so ask once, briefly, whether the hub answers.
        address = hub.hf_hub_url(name, WEIGHTS)
        hub.get_hf_file_metadata(address, token=False, timeout=NETWORK_SECONDS)
        files = [hub.hf_hub_download(name, f, cache_dir=download_to, token=False) for f in NEEDED]
    except Exception as error:  # The hub's client raises its HTTP library's errors as they are.
        raise InputError(
            f"Could not download {name} ({type(error).__name__}): try again, or set {SETTING} to "
            f"a folder that holds {', '.join(NEEDED)}."
        ) from error
    return Path(files[0]).parent
