"""What differs between two versions of a codebook, in sentences for annotators."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher
from typing import Literal

from annotation.codebook.codebook import Codebook
from annotation.codebook.codes import label_codes
from annotation.codebook.keys import assign_keys
from annotation.codebook.question import Node, Question
from annotation.codebook.values import answer_in_words, none_in_words

# Comparing takes time that grows with the square of the length.
_MAX_COMPARED = 2_000
_UNKNOWN_VALENCE = "where an earlier answer gave no valence, it is unknown until coded again"
Piece = tuple[Literal["same", "removed", "added"], str]


@dataclass(frozen=True)
class Change:
    summary: str
    before: str = ""
    after: str = ""
    # The category whose items may need coding again.
    label: str = ""
    # The question that it is a change in, where there are several.
    question: str = ""

    def pieces(self) -> list[Piece]:
        """The lines that changed, word by word."""
        pieces: list[Piece] = []
        lines = ((text + "\n").splitlines(keepends=True) for text in (self.before, self.after))
        for same, *texts in _runs(*lines):
            if not same:
                for kept, old, new in _phrases(*texts):
                    pieces += [("same", new)] if kept else [("removed", old), ("added", new)]
        return [
            piece for piece in pieces if piece[1].strip() or (piece[1] and piece[0] != "removed")
        ]


def changes(old: Codebook, new: Codebook) -> list[Change]:
    """Return all that differs: question by question, and then in the codebook as a whole."""
    found: list[Change] = []
    for question in new.questions:
        if before := old.by_id.get(question.id):
            where = "" if new.is_plain else question.name
            inside = _in_question(before, question, new)
            found += _of_name_and_use(before, question)
            found += [replace(change, question=where) for change in inside]
        else:
            found.append(Change(f"New question “{question.name}”", after=_wording(question, new)))
    return [*found, *_of_codebook(old, new)]


def reads_alike(old: Codebook, new: Codebook) -> bool:
    """Whether the same answers are due under both, and give the same gold."""

    def rules(codebook: Codebook) -> object:
        return {
            one.id: (one.required, one.retired, _conditions(one), meaning(one))
            for one in codebook.questions
        }

    return rules(old) == rules(new)


def meaning(question: Question) -> object:
    """Return all that says what an answer means, and how far it is from every other."""
    labels = [(one.id, one.groups) for one in question.labels]
    merges = [(node.id, node.merged_into) for node in question.categories.values()]
    is_measured = question.scale in ("interval", "ratio")
    points = [
        (one.name, one.node.value if is_measured else None)
        for one in question.labels
        if question.scale != "nominal"
    ]
    return labels, merges, points, question.multiple, question.scale, _distances(question)


def _conditions(question: Question) -> object:
    return {one.question: (one.labels, one.on_none) for one in question.ask_if}


def _phrases(before: str, after: str) -> list[tuple[bool, str, str]]:
    """Compare by word, and join changes with only spaces between, so that each reads whole."""
    phrases: list[tuple[bool, str, str]] = []
    for kept, old, new in _runs(*(re.findall(r"\w+|\W", text) for text in (before, after))):
        if not kept and len(phrases) > 1 and not phrases[-1][1].strip(" "):
            (_, gap, _), (_, old_start, new_start) = phrases.pop(), phrases.pop()
            old, new = old_start + gap + old, new_start + gap + new
        phrases.append((kept, old, new))
    return phrases


def _runs(a: list[str], b: list[str]) -> Iterator[tuple[bool, str, str]]:
    if max(len(a), len(b)) > _MAX_COMPARED:
        yield a == b, "".join(a), "".join(b)
        return
    for tag, start_a, end_a, start_b, end_b in SequenceMatcher(None, a, b).get_opcodes():
        yield tag == "equal", "".join(a[start_a:end_a]), "".join(b[start_b:end_b])


def _of_codebook(old: Codebook, new: Codebook) -> Iterator[Change]:
    for question in old.questions:
        if question.id not in new.by_id:
            yield Change(f"Removed the question “{question.name}”")
    if [id for id in old.by_id if id in new.by_id] != [id for id in new.by_id if id in old.by_id]:
        yield Change("The questions are in a new order")
    if old.name != new.name:
        yield Change(f"The codebook is now called “{new.name}”")
    if old.guidelines != new.guidelines:
        yield Change("The guidelines", old.guidelines, new.guidelines)


def _wording(question: Question, codebook: Codebook) -> str:
    """Return what an annotator needs to know of a question that is new to them."""
    lines = [question.prompt, question.help]
    if question.ask_if:
        lines.append(f"Asked only if {codebook.condition_in_words(question)}.")
    lines.append(f"An answer is {answer_in_words(question)}.")
    lines += [f"{node.name}: {node.definition}" for node in question.nodes if node.definition]
    return "\n".join(filter(None, lines))


def _of_name_and_use(old: Question, new: Question) -> Iterator[Change]:
    if old.name != new.name:
        yield Change(f"The question “{old.name}” is now called “{new.name}”")
    if old.retired != new.retired:
        yield Change(f"The question “{new.name}” is {'retired' if new.retired else 'asked again'}")


def _in_question(old: Question, new: Question, now: Codebook) -> Iterator[Change]:
    if old.prompt != new.prompt:
        yield Change("The prompt", old.prompt, new.prompt)
    if old.help != new.help:
        yield Change("The help", old.help, new.help)
    if _conditions(old) != _conditions(new) and not new.retired:
        when = f"only if {now.condition_in_words(new)}" if new.ask_if else "of every item"
        yield Change(f"It is now asked {when}")
    if old.group_word != new.group_word:
        yield Change(f"A group of labels is now called a “{new.group_word}”")
    yield from _of_labels(old, new)
    yield from _of_codes(old, new)
    yield from _of_keys(old, new)
    yield from _of_settings(old, new)


def _of_labels(old: Question, new: Question) -> Iterator[Change]:
    old_parents, new_parents = (
        {child.id: node.id for node in question.by_id.values() for child in node.children}
        for question in (old, new)
    )
    for groups, node in new.walk():
        place = f" under “{groups[-1]}”" if groups else ""
        if (before := old.by_id.get(node.id)) is None:
            kind = "group" if node.children else "label"
            yield Change(f"New {kind} “{node.name}”{place}", after=node.definition)
            continue
        yield from _of_node(before, node, new)
        if old_parents.get(node.id) != new_parents.get(node.id):
            yield Change(f"“{node.name}” is now{place or ' in no group'}")
    for id, node in old.by_id.items():
        if id not in new.by_id:
            yield Change(f"Removed {'the group ' if node.children else ''}“{node.name}”")
    stayed = {id for id in old.by_id if old_parents.get(id) == new_parents.get(id)} & {*new.by_id}
    if [id for id in old.by_id if id in stayed] != [id for id in new.by_id if id in stayed]:
        yield Change("The labels are in a new order")


def _of_node(old: Node, new: Node, question: Question) -> Iterator[Change]:
    name, label = f"“{new.name}”", "" if new.children else new.name
    if old.name != new.name:
        yield Change(f"“{old.name}” is now called {name}")
    if old.merged_into != new.merged_into:
        target = question.categories.get(new.merged_into or 0)
        if target is None:
            yield Change(f"{name} is no longer merged")
        elif target.valence and not new.valence:
            yield Change(
                f"{name} is merged into “{target.name}”; {_UNKNOWN_VALENCE}", label=target.name
            )
        else:
            yield Change(f"{name} is merged into “{target.name}”")
    if old.retired != new.retired:
        yield Change(f"{name} is {'retired' if new.retired else 'in use again'}", label=label)
    if old.valence != new.valence:
        now = f"a valence; {_UNKNOWN_VALENCE}" if new.valence else "no valence"
        yield Change(f"{name} now takes {now}", label=label)
    if old.definition != new.definition:
        yield Change(f"The definition of {name}", old.definition, new.definition, label)
    if old.examples != new.examples:
        yield Change(f"The examples of {name}", "\n".join(old.examples), "\n".join(new.examples))
    if old.value != new.value:
        word = "code" if question.scale == "nominal" else "value"
        number = f"no {word}" if new.value is None else f"the {word} {new.value:.15g}"
        yield Change(f"{name} has {number}")


def _of_codes(old: Question, new: Question) -> Iterator[Change]:
    """Name the automatic codes that moved, since scripts for analysis depend on them."""
    before, after = label_codes(old), label_codes(new)
    moved = [
        f"{label.name}: {after[label.id,]}"
        for label in new.labels
        if label.id in old.position and before[label.id,] != after[label.id,]
        if old.label(label.id).node.value == label.node.value
    ]
    if moved:
        yield Change("New codes in analysis files", after="\n".join(moved))


def _of_keys(old: Question, new: Question) -> Iterator[Change]:
    """Name the keys that moved, as automatic ones do when a label is added, removed or moved."""
    before, after = assign_keys(old), assign_keys(new)
    moved = [
        f"{node.name}: {after[id]}"
        for id, node in new.by_id.items()
        if id in before and (before[id], old.by_id[id].key) != (after[id], node.key)
        if not node.retired and node.merged_into is None
    ]
    if moved:
        yield Change("New keys", after="\n".join(moved))


def _of_settings(old: Question, new: Question) -> Iterator[Change]:
    if old.multiple != new.multiple:
        yield Change(
            f"An answer now takes {'any number of labels' if new.multiple else 'one label'}"
        )
    if old.allow_none != new.allow_none:
        none = none_in_words(new).capitalize()
        yield Change(f"“{none}” is {'now' if new.allow_none else 'no longer'} an answer")
    if old.overlap != new.overlap:
        yield Change(f"Passages may {'now' if new.overlap else 'no longer'} overlap")
    if old.cannot_tell != new.cannot_tell:
        yield Change(f"“Cannot tell” is {'now' if new.cannot_tell else 'no longer'} an answer")
    if old.required != new.required:
        yield Change(f"An answer is now {'required' if new.required else 'optional'}")
    if (old.min, old.max) != (new.min, new.max):
        yield Change(f"An answer is now {answer_in_words(new)}")
    if old.scale != new.scale:
        yield Change(f"The scale is now {new.scale}")
    if _distances(old) != _distances(new):
        yield Change("The difference table", _distance_lines(old), _distance_lines(new))


def _distances(question: Question) -> object:
    return question.set_distance, question.tree_distances, question.differences


def _distance_lines(question: Question) -> str:
    tree = [(name.replace("_", " "), far) for name, far in asdict(question.tree_distances).items()]
    pairs = [
        (f"{question.label(a).name} and {question.label(b).name}", far)
        for a, b, far in question.differences
    ]
    lines = [f"{name}: {far:g}" for name, far in tree + pairs]
    return "\n".join([f"label sets: {question.set_distance}", *lines])
