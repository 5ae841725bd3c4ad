"""Turn `--codebook values|headlines|FILE` into a codebook."""

from pathlib import Path

import yaml

from annotation.codebook import Codebook, spec
from annotation.errors import InputError
from annotation.formats.source import Source


def read_codebook(name_or_file: str | Path | Source) -> Codebook:
    if isinstance(name_or_file, str):
        if name_or_file in spec.BUILTIN:
            return spec.builtin(name_or_file)
        if not Path(name_or_file).exists():
            choices = ", ".join(spec.BUILTIN)
            raise InputError(f'The codebook "{name_or_file}" is no file and none of: {choices}.')
    source = Source.open(name_or_file)
    try:
        return spec.from_spec(yaml.safe_load(source.text()))
    except yaml.YAMLError as error:
        problem = " ".join(str(error).split())
        raise InputError(f"{source.name} is not valid YAML: {problem}.") from error
