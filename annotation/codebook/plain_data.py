"""Reading the parts of a codebook out of plain data, with an error that names what is wrong."""

import math
import re
from typing import Any

from annotation.codebook.question import fold
from annotation.errors import InputError

MAX_TEXT = 200_000


def mapping(spec: Any, keys: set[str], what: str) -> dict[str, Any]:
    if not isinstance(spec, dict):
        raise InputError(f"{what} must be a mapping with keys among: {', '.join(sorted(keys))}.")
    if unknown := [key for key in spec if key not in keys]:
        known = ", ".join(sorted(keys))
        raise InputError(f'{what} has no "{str(unknown[0])[:60]}"; it can have: {known}.')
    return {key: value for key, value in spec.items() if value not in (None, "")}


def text(value: Any, what: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{what} must be text.")
    if re.search(r"[\0\ud800-\udfff]", str(value)):
        raise InputError(f"{what} holds a NUL or a broken character.")
    if len(str(value)) > MAX_TEXT:
        raise InputError(f"{what} is over the limit of {MAX_TEXT:,} characters.")
    return str(value).strip()


def texts(values: Any, what: str) -> tuple[str, ...]:
    return tuple(text(value, what) for value in (values if isinstance(values, list) else [values]))


def flag(spec: dict[str, Any], key: str, *, default: bool = False) -> bool:
    word = str(spec.get(key, default)).lower()
    if word not in ("true", "yes", "false", "no"):
        raise InputError(f'"{key}" must be true or false.')
    return word in ("true", "yes")


def choice(spec: dict[str, Any], key: str, choices: tuple[str, ...]) -> str:
    value = text(spec.get(key, choices[0]), f'"{key}"').lower()
    if value not in choices:
        raise InputError(f'"{key}" must be one of: {", ".join(choices)}.')
    return value


def whole_number(spec: dict[str, Any], key: str, name: str) -> int | None:
    value = spec.get(key)
    if value is not None and not re.fullmatch(r"[1-9][0-9]{0,7}", str(value)):
        raise InputError(f'The "{key}" of "{name}" must be a whole number above 0.')
    return value and int(value)


def as_number(typed: str) -> float | None:
    try:
        found = float(fold(typed))
    except ValueError:
        return None
    return found if math.isfinite(found) else None


def number(value: Any, what: str) -> float:
    found = as_number(text(value, what))
    if found is None:
        raise InputError(f"{what} must be a number.")
    return found
