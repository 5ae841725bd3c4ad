"""Codebooks as files: `--codebook values|headlines|FILE`, from YAML, a sheet or REFI-QDA."""

from pathlib import Path
from typing import IO, Any

import yaml

from annotation.codebook import Codebook, spec
from annotation.errors import InputError
from annotation.formats import codebook_sheets, limits
from annotation.formats.codebook_qdc import read_qdc
from annotation.formats.files import workbooks
from annotation.formats.files.isolation import isolated
from annotation.formats.files.source import Source
from annotation.formats.options import ReadOptions
from annotation.formats.refi import package
from annotation.formats.refi.project_codebook import codebook_of
from annotation.formats.refi.project_file import ProjectFile

MAX_BYTES = 5 * limits.MEGABYTE
_SMALL_FILE = 100_000


class _TextLoader(yaml.BaseLoader):
    """Reads every value as text: to YAML's own rules, the labels No, null and 010 are not."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("a value that starts with * needs quotes, as aliases are not read")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, value in node.value:
            if key.value in seen:
                raise yaml.YAMLError(f'line {key.start_mark.line + 1} repeats "{key.value[:60]}"')
            seen.add(key.value)
            if key.value != "name" and value.value in ("null", "~") and not value.style:
                del mapping[key.value]
        return mapping


class _BlockDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> Any:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def read_codebook(
    name_or_file: str | Path | Source,
    base: Codebook | None = None,
    notices: list[str] | None = None,
) -> Codebook:
    """Return a built-in codebook, or a file's. What a file of labels leaves unsaid is from `base`.

    `notices` gains what was skipped or renamed.
    """
    notices = [] if notices is None else notices
    if isinstance(name_or_file, str):
        if name_or_file in spec.BUILTIN:
            return spec.builtin_codebook(name_or_file)
        if not Path(name_or_file).exists():
            choices = ", ".join(spec.BUILTIN)
            raise InputError(f'The codebook "{name_or_file}" is no file and none of: {choices}.')
    source = Source.open(name_or_file)
    if source.suffix in package.SUFFIXES:
        return codebook_of(ProjectFile(source, ReadOptions()), notices)
    limits.check_size(source.name, source.size, MAX_BYTES)
    if source.suffix in codebook_sheets.SUFFIXES:
        return codebook_sheets.read_sheet(source, base, notices)
    if source.suffix == ".qdc":
        return read_qdc(source, base, notices)
    try:
        read = yaml.load(source.text(), _TextLoader)
    except yaml.YAMLError as error:
        problem = " ".join(str(error).split())
        raise InputError(f"{source.name} is not valid YAML: {problem}.") from error
    except RecursionError:
        raise InputError(f"{source.name} is nested too deeply to be a codebook.") from None
    if isinstance(read, str) and source.suffix == ".txt":
        read = [line for line in map(str.strip, source.text().splitlines()) if line]
    return spec.from_spec({"labels": read} if isinstance(read, list) else read, base)


def as_yaml(codebook: Codebook) -> bytes:
    options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": 100}
    return yaml.dump(spec.to_spec(codebook), Dumper=_BlockDumper, **options).encode()


def read_upload(
    file: IO[bytes], base: Codebook | None = None, notices: list[str] | None = None
) -> Codebook:
    source = Source(file.name, file.read(MAX_BYTES + 1))
    limits.check_size(source.name, source.size, MAX_BYTES)
    if source.size < _SMALL_FILE and source.suffix not in (*workbooks.SUFFIXES, ".qdpx"):
        return read_codebook(source, base, notices)
    codebook, found = isolated(source.name, source.size, _read_with_notices, source, base)
    if notices is not None:
        notices += found
    return codebook


def _read_with_notices(source: Source, base: Codebook | None) -> tuple[Codebook, list[str]]:
    notices: list[str] = []
    return read_codebook(source, base, notices), notices
