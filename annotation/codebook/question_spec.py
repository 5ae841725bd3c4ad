"""One question as plain data, and its checks. `spec` puts questions together."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields, replace
from typing import Any

from annotation.codebook import plain_data
from annotation.codebook.question import (
    CANNOT_TELL_NAME,
    KINDS,
    LONE_NAME,
    NONE_APPLIES,
    SCALES,
    SEPARATOR,
    Node,
    Question,
    TreeDistances,
    fold,
)
from annotation.errors import InputError

MAX_NODES = 5_000
MAX_DEPTH = 4
MAX_NAME = 200
# The longest name of a variable in SPSS.
MAX_QUESTION_NAME = 64

_CODE_KEYS = {"value", "code"}
_NODE_KEYS = {field.name for field in fields(Node)} - {"children"} | {"labels", *_CODE_KEYS}
# These are written only where they differ from the default.
_OPTIONAL_KEYS = (
    *("kind", "prompt", "help", "required", "cannot_tell"),
    *("min", "max", "retired", "former_names", "group_word"),
)
_LABEL_KEYS = {"labels", "multiple", "allow_none", "set_distance", "tree_distances", "differences"}
_KEYS_OF_KIND = {
    "labels": {*_LABEL_KEYS, "scale"},
    "number": {"min", "max", "scale"},
    "text": set(),
    "passages": {"labels", "allow_none", "overlap"},
}
_KEYS_OF_ANY_KIND = {key for keys in _KEYS_OF_KIND.values() for key in keys}
QUESTION_KEYS = {"id", "name", "guidelines", *_OPTIONAL_KEYS, *_KEYS_OF_ANY_KIND}


def from_names(names: Iterable[str], *, multiple: bool = False, scale: str = "nominal") -> Question:
    """A flat question of the labels found in a file: numbers in numeric order, else by name."""
    spellings = {fold(name): name.strip() for name in sorted(set(names), reverse=True)}
    spellings.pop(NONE_APPLIES, None)
    # A question needs a label, even where everyone always answered that none applies.
    ordered = sorted(spellings.values(), key=fold) or ["(any label)"]
    if all(plain_data.as_number(name) is not None for name in ordered):
        ordered.sort(key=lambda name: plain_data.as_number(name) or 0)
    elif scale != "nominal":
        word = next(name for name in ordered if plain_data.as_number(name) is None)
        raise InputError(
            f'The {scale} scale needs numbers or a codebook that gives the order, and "{word}" '
            "is not a number."
        )
    spec = {"multiple": multiple, "allow_none": scale == "nominal", "scale": scale}
    return question_from_spec({"labels": ordered, **spec})


def question_from_spec(spec: Any) -> Question:
    """Check plain data and build its question. Labels without an id get a new one."""
    spec = plain_data.mapping(spec, QUESTION_KEYS, "A question")
    kind = plain_data.choice(spec, "kind", KINDS)
    if foreign := spec.keys() & _KEYS_OF_ANY_KIND - _KEYS_OF_KIND[kind]:
        raise InputError(f'A question of the kind "{kind}" has no "{min(foreign)}".')
    advice = (plain_data.text(spec.get(key, ""), "The help") for key in ("help", "guidelines"))
    question = Question(
        name=_question_name(spec.get("name", LONE_NAME)),
        kind=kind,
        prompt=plain_data.text(spec.get("prompt", ""), "The prompt"),
        help="\n\n".join(filter(None, advice)),
        group_word=_group_word(spec.get("group_word", "")),
        required=plain_data.flag(spec, "required", default=True),
        cannot_tell=plain_data.flag(spec, "cannot_tell"),
        retired=plain_data.flag(spec, "retired"),
        former_names=plain_data.texts(spec.get("former_names", []), "The former names"),
    )
    if kind == "labels":
        return _with_labels(question, spec)
    if kind == "passages":
        return _with_passage_labels(question, spec)
    return _with_range(question, spec) if kind == "number" else question


def question_to_spec(question: Question) -> dict[str, Any]:
    """Return the question as plain data, without its id, its name and its conditions."""
    spec = {
        key: list(value) if isinstance(value, tuple) else value
        for key in _OPTIONAL_KEYS
        if (value := getattr(question, key)) != getattr(Question, key)
    }
    if question.kind == "passages":
        labels = [_node_spec(node) for node in question.nodes]
        return spec | {
            "allow_none": question.allow_none,
            "overlap": question.overlap,
            "labels": labels,
        }
    if question.kind != "labels":
        return spec | ({"scale": question.scale} if question.kind == "number" else {})
    return spec | {
        "multiple": question.multiple,
        "allow_none": question.allow_none,
        "scale": question.scale,
        "set_distance": question.set_distance,
        "tree_distances": asdict(question.tree_distances),
        "differences": [
            [question.label(a).name, question.label(b).name, distance]
            for a, b, distance in question.differences
            if question.label(a) != question.label(b)
        ],
        "labels": [_node_spec(node) for node in question.nodes],
    }


def _question_name(given: Any) -> str:
    name = " ".join(plain_data.text(given, "A question's name").split())
    if not 0 < len(name) <= MAX_QUESTION_NAME:
        raise InputError(
            f"A question's name heads its column, and has 1 to {MAX_QUESTION_NAME} characters; "
            'put the wording in "prompt".'
        )
    return name


def _group_word(given: Any) -> str:
    word = " ".join(plain_data.text(given, '"group_word"').split()) or Question.group_word
    if len(word) > MAX_QUESTION_NAME:
        raise InputError('"group_word" is a short word for one group of labels, such as "theme".')
    return word


def _with_labels(question: Question, spec: dict[str, Any]) -> Question:
    nodes = _read_nodes(spec.get("labels"), depth=1, count=itertools.count(1))
    multiple = plain_data.flag(spec, "multiple")
    highest = _highest_id(nodes)
    question = replace(
        question,
        nodes=_with_ids(nodes, itertools.count(highest + 1)),
        multiple=multiple,
        allow_none=plain_data.flag(spec, "allow_none", default=multiple),
        scale=plain_data.choice(spec, "scale", SCALES),
        set_distance=plain_data.choice(spec, "set_distance", ("masi", "jaccard")),
        tree_distances=_read_tree_distances(spec.get("tree_distances", {})),
    )
    _check_merges(question)
    _check_names(question)
    _check_scale(question)
    return replace(
        question,
        differences=_read_differences(spec.get("differences", []), question),
        unnumbered=frozenset(id for id in question.by_id if id > highest),
    )


def _with_passage_labels(question: Question, spec: dict[str, Any]) -> Question:
    question = _with_labels(question, {"allow_none": True} | spec)
    if valenced := [node.name for node in question.categories.values() if node.valence]:
        raise InputError(
            f'A label for passages takes no valence: make "{valenced[0]}" a group of labels.'
        )
    return replace(question, overlap=plain_data.flag(spec, "overlap", default=True))


def _with_range(question: Question, spec: dict[str, Any]) -> Question:
    least, most = (
        plain_data.number(spec[key], f'"{key}"') if key in spec else None for key in ("min", "max")
    )
    if least is not None and most is not None and least >= most:
        raise InputError('"min" must be below "max".')
    scale = plain_data.choice(spec, "scale", ("interval", "ratio", "ordinal", "nominal"))
    if scale == "ratio" and (least is None or least < 0):
        raise InputError('The ratio scale cannot hold negative values: set "min" to 0 or more.')
    return replace(question, min=least, max=most, scale=scale)


def _node_spec(node: Node) -> dict[str, Any]:
    changed = {
        field.name: list(value) if isinstance(value, tuple) else value
        for field in fields(Node)
        if field.name != "children" and (value := getattr(node, field.name)) != field.default
    }
    return changed | ({"labels": list(map(_node_spec, node.children))} if node.children else {})


def _read_nodes(specs: Any, *, depth: int, count: Iterator[int]) -> tuple[Node, ...]:
    if not isinstance(specs, list) or not specs:
        raise InputError('A question or codebook, and each group in it, needs a list of "labels".')
    if depth > MAX_DEPTH:
        raise InputError(f"Labels can be nested {MAX_DEPTH} deep at most.")
    return tuple(_read_node(spec, depth=depth, count=count) for spec in specs)


def _read_node(spec: Any, *, depth: int, count: Iterator[int]) -> Node:
    if next(count) > MAX_NODES:
        raise InputError(f"A question holds at most {MAX_NODES:,} labels.")
    spec = plain_data.mapping(
        spec if isinstance(spec, dict) else {"name": spec}, _NODE_KEYS, "A label"
    )
    name = " ".join(plain_data.text(spec.get("name", ""), "A label's name").split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f'A label needs a name of 1 to {MAX_NAME} characters: "{name[:40]}".')
    if SEPARATOR in name or fold(name) == NONE_APPLIES:
        raise InputError(f'"{name}" cannot name a label: files use "|" and "(none)" themselves.')
    children = spec.get("labels")
    return Node(
        id=plain_data.whole_number(spec, "id", name) or 0,
        name=name,
        definition=plain_data.text(spec.get("definition", ""), f'The definition of "{name}"'),
        examples=plain_data.texts(spec.get("examples", []), f'The examples of "{name}"'),
        key=plain_data.text(spec.get("key", ""), f'The key of "{name}"').lower(),
        valence=plain_data.flag(spec, "valence"),
        value=_read_code(spec, name),
        retired=plain_data.flag(spec, "retired"),
        merged_into=plain_data.whole_number(spec, "merged_into", name),
        former_names=plain_data.texts(
            spec.get("former_names", []), f'The former names of "{name}"'
        ),
        children=_read_nodes(children, depth=depth + 1, count=count) if children else (),
    )


def _read_code(spec: dict[str, Any], name: str) -> float | None:
    """Return the label's number, which goes by "value" on a scale and by "code" elsewhere."""
    given = {plain_data.number(spec[k], f'The {k} of "{name}"') for k in spec.keys() & _CODE_KEYS}
    if len(given) > 1:
        raise InputError(f'"{name}" has one number: give "value" or "code", not both.')
    return next(iter(given), None)


def _highest_id(nodes: tuple[Node, ...]) -> int:
    return max((max(node.id, _highest_id(node.children)) for node in nodes), default=0)


def _with_ids(nodes: tuple[Node, ...], fresh: Iterator[int]) -> tuple[Node, ...]:
    return tuple(
        replace(node, id=node.id or next(fresh), children=_with_ids(node.children, fresh))
        for node in nodes
    )


def _read_tree_distances(spec: Any) -> TreeDistances:
    spec = plain_data.mapping(
        spec, {field.name for field in fields(TreeDistances)}, '"tree_distances"'
    )
    return TreeDistances(**{name: _distance(value, name) for name, value in spec.items()})


def _read_differences(rows: Any, question: Question) -> tuple[tuple[int, int, float], ...]:
    if not isinstance(rows, list) or any(not isinstance(r, list) or len(r) != 3 for r in rows):
        raise InputError('Each of the "differences" must be [label, label, distance].')
    if rows and question.multiple:
        raise InputError('"differences" are for one label per answer; label sets use MASI.')
    pairs = []
    for a, b, distance in rows:
        names = [plain_data.text(name, "A label's name") for name in (a, b)]
        first, second = (question.find(name).id for name in names)
        # A merged label's distances must not replace those of the label that took it in.
        if any(map(question.is_merged, names)):
            continue
        if question.lacks_valence((first, second)):
            raise InputError(f'An unknown valence has no distance: "{a}" to "{b}".')
        pairs.append((first, second, _distance(distance, f"{a} to {b}")))
    return tuple(pairs)


def _check_merges(question: Question) -> None:
    for id, count in Counter(node.id for _, node in question.walk()).items():
        if count > 1:
            raise InputError(f"Two labels have the id {id}.")
    for start in question.categories.values():
        node, passed = start, {start.id}
        while node.merged_into is not None:
            if node.merged_into in passed or node.merged_into not in question.categories:
                raise InputError(f'"{start.name}" is merged into itself or into no label.')
            passed.add(node.merged_into)
            node = question.categories[node.merged_into]


def _check_names(question: Question) -> None:
    for names in (
        [node.name for node in question.categories.values()],
        [label.name for label in question.labels],
        [node.name for node in question.nodes],
    ):
        counts = Counter(map(fold, names))
        if repeated := [name for name in names if counts[fold(name)] > 1]:
            raise InputError(f'Two labels are named "{repeated[0]}".')
    if question.cannot_tell and CANNOT_TELL_NAME in {fold(one.name) for one in question.labels}:
        raise InputError(f'With "cannot_tell", no label can be named "{CANNOT_TELL_NAME}".')
    if all(label.node.retired for label in question.labels):
        raise InputError("A question needs a label that is not retired.")


def _check_scale(question: Question) -> None:
    if question.scale == "nominal":
        return
    if question.multiple or question.allow_none or question.is_nested or question.has_valence:
        raise InputError(
            f"The {question.scale} scale takes exactly one label from a flat list without valence."
        )
    if question.scale == "ratio" and min(scale_values(question)) < 0:
        raise InputError("The ratio scale cannot hold negative values.")


def scale_values(question: Question) -> list[float]:
    """Each label's number: its `value`, else its name; or 1, 2, 3… unless every label has one."""
    numbers = [
        plain_data.as_number(label.name) if label.node.value is None else label.node.value
        for label in question.labels
    ]
    known = [number for number in numbers if number is not None]
    return known if len(known) == len(numbers) else [*map(float, range(1, len(numbers) + 1))]


def _distance(value: Any, name: str) -> float:
    distance = plain_data.number(value, f'The distance "{name}"')
    if distance < 0:
        raise InputError(f'The distance "{name}" cannot be negative.')
    return distance
