"""Making one codebook the next version of another, so that every stored answer still reads."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from annotation.codebook.codebook import Codebook
from annotation.codebook.codes import check_codes
from annotation.codebook.keys import check_keys
from annotation.codebook.label_revisions import revise_labels
from annotation.codebook.matches import Named, former_names, match_by_name
from annotation.codebook.passages import Passages
from annotation.codebook.question import LONE_NAME, Question, Value, fold
from annotation.codebook.question_spec import MAX_QUESTION_NAME, question_to_spec
from annotation.codebook.spec import from_spec, question_specs
from annotation.errors import InputError


def revise(
    old: Codebook,
    new: Codebook,
    *,
    keep: Mapping[int, Collection[int]],
    highest_ids: Mapping[int, int],
) -> Codebook:
    """Return `new` with the ids that its questions and labels have in `old`.

    `keep` has the questions that answers refer to, each with such categories. Those that `new`
    leaves out come back retired. `highest_ids` has every question of any version, with the highest
    id among its labels, since no id is used twice.
    """
    ids, fresh = _match_questions(old, new), itertools.count(max(highest_ids) + 1)
    specs = []
    for question, spec in zip(new.questions, question_specs(new), strict=True):
        before = old.by_id.get(ids.get(question.id, 0))
        if before and before.kind != question.kind:
            if before.id in keep:
                raise InputError(
                    f'"{before.name}" is in use, so its kind cannot change from {before.kind} to '
                    f"{question.kind}: retire it, and add a question with another name."
                )
            before = None
        before = before or Question(id=next(fresh), name=question.name)
        if _is_unnamed(new) and not question.numbered:
            question = replace(question, name=before.name)
        nodes = revise_labels(
            before,
            question,
            keep=keep.get(before.id, ()),
            first_free_id=highest_ids.get(before.id, 0) + 1,
        )
        spec |= {"id": before.id, "name": question.name}
        spec |= {"former_names": [*former_names(before, question)]}
        if nodes:
            spec["labels"] = question_to_spec(Question(nodes=nodes))["labels"]
        specs.append(spec)
    _restore_questions(old, specs, keep)
    return from_spec({"name": new.name, "guidelines": new.guidelines, "questions": specs})


def check_same_ids(old: Codebook, new: Codebook) -> None:
    """Refuse a file from another project, whose ids would swap things under their answers."""
    _check_ids(old.by_id, [one for one in new.questions if one.numbered])
    for id, old_id in _match_questions(old, new).items():
        question = new.by_id[id]
        numbered = [n for n in question.categories.values() if n.id not in question.unnumbered]
        with _naming(new, question):
            _check_ids(old.by_id[old_id].categories, numbered)


def check_answers_fit(codebook: Codebook, question: Question, answers: Collection[Value]) -> None:
    """Refuse settings under which answers that were given would not be answers."""
    sizes = {len(answer) for answer in answers if isinstance(answer, tuple)}
    with _naming(codebook, question):
        if question.scale == "ratio" and any(isinstance(a, float) and a < 0 for a in answers):
            raise InputError("Some answers are negative, which a ratio scale cannot hold.")
        if not question.multiple and max(sizes, default=0) > 1:
            raise InputError("Some answers hold several labels, so several must be allowed.")
        marked = (one for one in answers if isinstance(one, Passages) and not question.overlap)
        if any(one.find_overlap() for one in marked):
            raise InputError("Some answers have passages that overlap, so that must be allowed.")
        if question.scale != "nominal" and 0 in sizes:
            raise InputError(
                'Some answers are "none applies", which has no place on an ordered scale.'
            )


def check_keys_and_codes(new: Codebook, old: Codebook | None = None) -> None:
    """Refuse keys and codes that labels share. Codes that `old` has already are let through."""

    def codes(question: Question) -> set[tuple[int, float]]:
        return {(id, n.value) for id, n in question.categories.items() if n.value is not None}

    for question in (*new.with_labels, *new.with_passages):
        before = old.by_id.get(question.id) if old else None
        with _naming(new, question):
            check_keys(question)
            if before is None or codes(question) - codes(before):
                check_codes(question)


@contextmanager
def _naming(codebook: Codebook, question: Question) -> Iterator[None]:
    """Say which question an error is about, where there are several."""
    try:
        yield
    except InputError as error:
        if codebook.is_plain:
            raise
        raise InputError(f'In the question "{question.name}": {error}', field=error.field) from None


def _check_ids(old: Mapping[int, Named], numbered: Iterable[Named]) -> None:
    known = {fold(one.name): one for one in old.values()}
    for one in numbered:
        namesake, owner = known.get(fold(one.name)), old.get(one.id)
        if namesake and owner and namesake.id != owner.id:
            raise InputError(
                f'"{one.name}" has the id {one.id} in the file, which is that of "{owner.name}" '
                "in this project: remove the ids to match by name."
            )


def _is_unnamed(codebook: Codebook) -> bool:
    return codebook.is_plain and codebook.questions[0].name == LONE_NAME


def _match_questions(old: Codebook, new: Codebook) -> dict[int, int]:
    """Return old ids by new. A lone question without a name is known by its labels."""
    numbered = [question.id for question in new.questions if question.numbered]
    ids = match_by_name(old.by_id, new.by_id, numbered=numbered)
    if ids or not (_is_unnamed(old) or _is_unnamed(new)):
        return ids

    def count_shared(pair: tuple[Question, Question]) -> int:
        return sum(pair[0].has(label.name) for label in pair[1].labels)

    pairs = list(itertools.product(old.with_labels, new.with_labels))
    best = max(pairs, key=count_shared, default=None)
    if best and (count_shared(best) or (len(old.in_use) == 1 and new.is_plain)):
        return {best[1].id: best[0].id}
    return {}


def _restore_questions(old: Codebook, specs: list[dict[str, Any]], keep: Collection[int]) -> None:
    """Put each question to keep that `specs` lacks back, retired, in the place that it had."""
    place = 0
    for spec in question_specs(old):
        ids = [one["id"] for one in specs]
        if spec["id"] in ids:
            place = max(place, ids.index(spec["id"]) + 1)
        elif spec["id"] in keep:
            if fold(spec["name"]) in {fold(one["name"]) for one in specs}:
                spec["name"] = f"{spec['name'][: MAX_QUESTION_NAME - 20]} (retired {spec['id']})"
            specs.insert(place, spec | {"retired": True})
            place += 1
