"""A codebook as plain data, the form that is stored and that YAML files hold, and its checks."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from annotation.codebook.question import (
    NONE_APPLIES,
    SCALES,
    SEPARATOR,
    Codebook,
    Node,
    TreeDistances,
    fold,
)
from annotation.errors import InputError

BUILTIN = ("values", "headlines")
MAX_NODES = 5_000
MAX_DEPTH = 4
MAX_NAME = 200
MAX_TEXT = 200_000

_NODE_KEYS = {field.name for field in fields(Node)} - {"children"} | {"labels"}
_CODEBOOK_KEYS = {field.name for field in fields(Codebook)} - {"nodes", "unnumbered"} | {"labels"}


@cache
def builtin(name: str) -> Codebook:
    path = Path(__file__).parent / "builtin" / f"{name}.yaml"
    return from_spec(yaml.safe_load(path.read_bytes()))


def from_names(names: Iterable[str], *, multiple: bool = False, scale: str = "nominal") -> Codebook:
    """A flat codebook of the labels found in a file: numbers in numeric order, else by name."""
    spellings = {fold(name): name.strip() for name in sorted(set(names), reverse=True)}
    spellings.pop(NONE_APPLIES, None)
    # A codebook needs a label, even where everyone always answered that none applies.
    ordered = sorted(spellings.values(), key=fold) or ["(any label)"]
    if all(_as_number(name) is not None for name in ordered):
        ordered.sort(key=lambda name: _as_number(name) or 0)
    elif scale != "nominal":
        word = next(name for name in ordered if _as_number(name) is None)
        raise InputError(
            f'The {scale} scale needs numbers or a codebook that gives the order, and "{word}" '
            "is not a number."
        )
    spec = {"multiple": multiple, "allow_none": scale == "nominal", "scale": scale}
    return from_spec({"name": "Labels in the file", "labels": ordered, **spec})


def from_spec(spec: Any) -> Codebook:
    """Check plain data and build its codebook. Nodes without an id get a new one."""
    spec = _mapping(spec, _CODEBOOK_KEYS, "The codebook")
    nodes = _read_nodes(spec.get("labels"), depth=1, count=itertools.count(1))
    multiple = _flag(spec, "multiple")
    highest = _highest_id(nodes)
    codebook = Codebook(
        name=_text(spec.get("name", "Codebook"), "The codebook's name"),
        nodes=_with_ids(nodes, itertools.count(highest + 1)),
        multiple=multiple,
        allow_none=_flag(spec, "allow_none", default=multiple),
        scale=_choice(spec, "scale", SCALES),
        set_distance=_choice(spec, "set_distance", ("masi", "jaccard")),
        tree_distances=_read_tree_distances(spec.get("tree_distances", {})),
        guidelines=_text(spec.get("guidelines", ""), "The guidelines"),
    )
    _check_merges(codebook)
    _check_names(codebook)
    _check_scale(codebook)
    return replace(
        codebook,
        differences=_read_differences(spec.get("differences", []), codebook),
        unnumbered=frozenset(id for id in codebook.by_id if id > highest),
    )


def to_spec(codebook: Codebook) -> dict[str, Any]:
    return {
        "name": codebook.name,
        "multiple": codebook.multiple,
        "allow_none": codebook.allow_none,
        "scale": codebook.scale,
        "set_distance": codebook.set_distance,
        "tree_distances": asdict(codebook.tree_distances),
        "differences": [
            [codebook.label(a).name, codebook.label(b).name, distance]
            for a, b, distance in codebook.differences
            if codebook.label(a) != codebook.label(b)
        ],
        "guidelines": codebook.guidelines,
        "labels": [_node_spec(node) for node in codebook.nodes],
    }


def _node_spec(node: Node) -> dict[str, Any]:
    changed = {
        field.name: list(value) if isinstance(value, tuple) else value
        for field in fields(Node)
        if field.name != "children" and (value := getattr(node, field.name)) != field.default
    }
    return changed | ({"labels": list(map(_node_spec, node.children))} if node.children else {})


def _read_nodes(specs: Any, *, depth: int, count: Iterator[int]) -> tuple[Node, ...]:
    if not isinstance(specs, list) or not specs:
        raise InputError('A codebook, and each group in it, needs a list of "labels".')
    if depth > MAX_DEPTH:
        raise InputError(f"Labels can be nested {MAX_DEPTH} deep at most.")
    return tuple(_read_node(spec, depth=depth, count=count) for spec in specs)


def _read_node(spec: Any, *, depth: int, count: Iterator[int]) -> Node:
    if next(count) > MAX_NODES:
        raise InputError(f"A codebook holds at most {MAX_NODES:,} labels.")
    spec = _mapping(spec if isinstance(spec, dict) else {"name": spec}, _NODE_KEYS, "A label")
    name = " ".join(_text(spec.get("name", ""), "A label's name").split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f'A label needs a name of 1 to {MAX_NAME} characters: "{name[:40]}".')
    if SEPARATOR in name or fold(name) == NONE_APPLIES:
        raise InputError(f'"{name}" cannot name a label: files use "|" and "(none)" themselves.')
    children = spec.get("labels")
    return Node(
        id=_whole_number(spec, "id", name) or 0,
        name=name,
        definition=_text(spec.get("definition", ""), f'The definition of "{name}"'),
        examples=_texts(spec.get("examples", []), f'The examples of "{name}"'),
        key=_text(spec.get("key", ""), f'The key of "{name}"').lower(),
        valence=_flag(spec, "valence"),
        value=_number(spec["value"], f'The value of "{name}"') if "value" in spec else None,
        retired=_flag(spec, "retired"),
        merged_into=_whole_number(spec, "merged_into", name),
        former_names=_texts(spec.get("former_names", []), f'The former names of "{name}"'),
        children=_read_nodes(children, depth=depth + 1, count=count) if children else (),
    )


def _highest_id(nodes: tuple[Node, ...]) -> int:
    return max((max(node.id, _highest_id(node.children)) for node in nodes), default=0)


def _with_ids(nodes: tuple[Node, ...], fresh: Iterator[int]) -> tuple[Node, ...]:
    return tuple(
        replace(node, id=node.id or next(fresh), children=_with_ids(node.children, fresh))
        for node in nodes
    )


def _read_tree_distances(spec: Any) -> TreeDistances:
    spec = _mapping(spec, {field.name for field in fields(TreeDistances)}, '"tree_distances"')
    return TreeDistances(**{name: _distance(value, name) for name, value in spec.items()})


def _read_differences(rows: Any, codebook: Codebook) -> tuple[tuple[int, int, float], ...]:
    if not isinstance(rows, list) or any(not isinstance(r, list) or len(r) != 3 for r in rows):
        raise InputError('Each of the "differences" must be [label, label, distance].')
    if rows and codebook.multiple:
        raise InputError('"differences" are for one label per answer; label sets use MASI.')
    pairs = []
    for a, b, distance in rows:
        names = [_text(name, "A label's name") for name in (a, b)]
        first, second = (codebook.find(name).id for name in names)
        # A merged label's distances must not replace those of the label that took it in.
        if any(map(codebook.is_merged, names)):
            continue
        if codebook.lacks_valence((first, second)):
            raise InputError(f'An unknown valence has no distance: "{a}" to "{b}".')
        pairs.append((first, second, _distance(distance, f"{a} to {b}")))
    return tuple(pairs)


def _check_merges(codebook: Codebook) -> None:
    for id, count in Counter(node.id for _, node in codebook.walk()).items():
        if count > 1:
            raise InputError(f"Two labels have the id {id}.")
    for start in codebook.categories.values():
        node, passed = start, {start.id}
        while node.merged_into is not None:
            if node.merged_into in passed or node.merged_into not in codebook.categories:
                raise InputError(f'"{start.name}" is merged into itself or into no label.')
            passed.add(node.merged_into)
            node = codebook.categories[node.merged_into]


def _check_names(codebook: Codebook) -> None:
    for names in (
        [node.name for node in codebook.categories.values()],
        [label.name for label in codebook.labels],
        [node.name for node in codebook.nodes],
    ):
        counts = Counter(map(fold, names))
        if repeated := [name for name in names if counts[fold(name)] > 1]:
            raise InputError(f'Two labels are named "{repeated[0]}".')
    if all(label.node.retired for label in codebook.labels):
        raise InputError("A codebook needs a label that is not retired.")


def _check_scale(codebook: Codebook) -> None:
    if codebook.scale == "nominal":
        return
    if codebook.multiple or codebook.allow_none or codebook.is_nested or codebook.has_valence:
        raise InputError(
            f"The {codebook.scale} scale takes exactly one label from a flat list without valence."
        )
    if codebook.scale == "ratio" and min(scale_values(codebook)) < 0:
        raise InputError("The ratio scale cannot hold negative values.")


def scale_values(codebook: Codebook) -> list[float]:
    """Each label's number: its `value`, else its name; or 1, 2, 3… unless every label has one."""
    numbers = [
        _as_number(label.name) if label.node.value is None else label.node.value
        for label in codebook.labels
    ]
    known = [number for number in numbers if number is not None]
    return known if len(known) == len(numbers) else [*map(float, range(1, len(numbers) + 1))]


def _mapping(spec: Any, keys: set[str], what: str) -> dict[str, Any]:
    if not isinstance(spec, dict):
        raise InputError(f"{what} must be a mapping with keys among: {', '.join(sorted(keys))}.")
    if unknown := [key for key in spec if key not in keys]:
        known = ", ".join(sorted(keys))
        raise InputError(f'{what} has no "{str(unknown[0])[:60]}"; it can have: {known}.')
    return {key: value for key, value in spec.items() if value not in (None, "")}


def _text(value: Any, what: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{what} must be text.")
    if re.search(r"[\0\ud800-\udfff]", str(value)):
        raise InputError(f"{what} holds a NUL or a broken character.")
    if len(str(value)) > MAX_TEXT:
        raise InputError(f"{what} is over the limit of {MAX_TEXT:,} characters.")
    return str(value).strip()


def _texts(values: Any, what: str) -> tuple[str, ...]:
    return tuple(_text(value, what) for value in (values if isinstance(values, list) else [values]))


def _flag(spec: dict[str, Any], key: str, *, default: bool = False) -> bool:
    word = str(spec.get(key, default)).lower()
    if word not in ("true", "yes", "false", "no"):
        raise InputError(f'"{key}" must be true or false.')
    return word in ("true", "yes")


def _choice(spec: dict[str, Any], key: str, choices: tuple[str, ...]) -> str:
    value = _text(spec.get(key, choices[0]), f'"{key}"').lower()
    if value not in choices:
        raise InputError(f'"{key}" must be one of: {", ".join(choices)}.')
    return value


def _whole_number(spec: dict[str, Any], key: str, name: str) -> int | None:
    value = spec.get(key)
    if value is not None and not re.fullmatch(r"[1-9][0-9]{0,7}", str(value)):
        raise InputError(f'The "{key}" of "{name}" must be a whole number above 0.')
    return value and int(value)


def _as_number(text: str) -> float | None:
    try:
        number = float(fold(text))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _number(value: Any, what: str) -> float:
    number = _as_number(_text(value, what))
    if number is None:
        raise InputError(f"{what} must be a number.")
    return number


def _distance(value: Any, name: str) -> float:
    distance = _number(value, f'The distance "{name}"')
    if distance < 0:
        raise InputError(f'The distance "{name}" cannot be negative.')
    return distance
