"""Publishing a codebook as a project's next version."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.utils import timezone

from annotation import audit
from annotation.answers.gold import rules_changed, settle
from annotation.answers.values import stored_values
from annotation.codebook import CANNOT_TELL, Codebook, Node, Question, Values
from annotation.codebook.changes import changes, reads_alike
from annotation.codebook.instructions import NONE_EXAMPLES
from annotation.codebook.passage_values import stored_label_ids
from annotation.codebook.question import category_id
from annotation.codebook.revisions import check_answers_fit, check_keys_and_codes, revise
from annotation.codebook.spec import to_spec
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import changed
from annotation.models import Assignment, CodebookVersion, Item, Member, Project, Suggestion
from annotation.work.holds import HOLD, release


def publish(
    project: Project,
    codebook: Codebook,
    *,
    by: Member | None,
    note: str = "",
    based_on: int | None = None,
) -> CodebookVersion:
    """Make this codebook the project's next version, and apply it to the items.

    `based_on` is the version that was edited: it is refused if another has come since.
    """
    with locked(project):
        if based_on not in (None, project.version):
            raise ConflictError(
                f"Version {project.version} was published while you edited version {based_on}: "
                "make your changes again on the new one."
            )
        old, new = project.codebook, as_next_version(project, codebook, by=by)
        if not changes(old, new):
            raise InputError("Nothing has changed, so there is no new version to publish.")
        number = project.version + 1
        version = project.versions.create(number=number, spec=to_spec(new), note=note, author=by)
        if by:
            project.members.filter(pk=by.pk, seen_version=project.version).update(
                seen_version=number
            )
        project.version = number
        project.save(update_fields=["version"])
        if not reads_alike(old, new):
            rules_changed(project)
            changed(project, "answers", "gold")
        changed(project, "codebook")
        audit.record(project, "codebook", f"Published version {number}", by=by)
    return version


def as_next_version(project: Project, codebook: Codebook, *, by: Member | None) -> Codebook:
    """Return what publishing this codebook would store."""
    old = project.codebook
    everything = {question.id: {*question.categories} for question in old.questions}
    keep = everything if _answers_on_their_way(project, by) else used_categories(project)
    new = revise(old, codebook, keep=keep, highest_ids=_highest_ids(project))
    for question in new.questions:
        if question.kind == "labels" or question.scale == "ratio" or not question.overlap:
            check_answers_fit(new, question, stored_values(project, question).values())
    check_keys_and_codes(new, old)
    questions = [_with_unmerged_differences(project, question) for question in new.questions]
    return replace(new, questions=tuple(questions))


def _with_unmerged_differences(project: Project, new: Question) -> Question:
    """Give a label whose merge is undone the distances that it had before."""
    pairs = {frozenset(pair[:2]): pair for pair in new.differences}
    for id, node in project.codebook.by_id.get(new.id, new).categories.items():
        if node.merged_into is None or new.categories.get(id, node).merged_into is not None:
            continue
        numbers = range(project.version - 1, 0, -1)
        earlier = (project.codebook_at(number).by_id.get(new.id, new) for number in numbers)
        apart = (one for one in earlier if one.categories.get(id, node).merged_into is None)
        for a, b, distance in next(apart, new).differences:
            is_its_own = id in (category_id(a), category_id(b))
            if is_its_own and {a, b} <= new.position.keys() and not new.multiple:
                pairs.setdefault(frozenset((a, b)), (a, b, distance))
    return replace(new, differences=tuple(pairs.values()))


def used_categories(project: Project) -> dict[int, set[int]]:
    """Return the ids of the categories in any answer, gold or suggestion, past ones included.

    They come by question id, and a question that is in none of those is left out.
    """
    used: dict[int, set[int]] = {
        id: set()
        for id in project.codebook.by_id
        if project.values.filter(question=id).exists() or project.golds.filter(question=id).exists()
    }
    with_labels = [id for id in used if project.codebook.by_id[id].kind == "labels"]
    for id, key in project.values.filter(question__in=with_labels).values_list("question", "key"):
        used[id].update(category_id(int(label)) for label in re.findall(r"\d+", key))
    with_passages = [id for id in used if project.codebook.by_id[id].kind == "passages"]
    marked = project.values.filter(question__in=with_passages, key__startswith="[")
    for id, key in marked.values_list("question", "key").iterator():
        used[id].update(map(category_id, stored_label_ids(key)))
    return used


def add_example(project: Project, item: Item, values: Values, *, by: Member | None) -> None:
    """Publish the item as an example of its labels, which come by question id.

    Everyone counts as having seen it.
    """
    with locked(project):
        codebook, text = project.codebook, " ".join(item.text.split())
        answers = {
            codebook.by_id[id]: value
            for id, value in values.items()
            if isinstance(value, tuple) and value != CANNOT_TELL
        }
        if not answers:
            raise InputError("An example needs a label, or “none applies”.")
        questions, guidelines = dict(codebook.by_id), codebook.guidelines
        for question, answer in answers.items():
            examples = {}
            for label in map(question.label, answer):
                target = item.target and f"for {item.target}"
                verdict = " ".join(filter(None, [label.valence, target]))
                examples[label.node.id] = f"{text} ({verdict})" if verdict else text
            questions[question.id] = replace(
                question, nodes=_with_examples(question.nodes, examples)
            )
            if not answer:
                line = text if codebook.is_plain else f"{text} ({question.name})"
                guidelines = _with_none_example(guidelines, line)
        new = replace(codebook, questions=tuple(questions.values()), guidelines=guidelines)
        if not changes(codebook, new):
            raise InputError("This item is an example in the codebook already.")
        publish(project, new, by=by, note="Added an example")
        project.items.filter(pk=item.pk).update(public=True)
        item.public = True
        release(project, item=item)
        settle(project, [item.pk])


def _answers_on_their_way(project: Project, by: Member | None) -> bool:
    """Whether an open screen, a load or a suggestion may name what no answer has yet."""
    holds = Assignment.objects.filter(
        member__in=project.members.exclude(pk=by.pk if by else 0),
        status=Assignment.Status.HELD,
        served_at__gt=timezone.now() - HOLD,
    )
    return (
        holds.exists()
        or project.loads.filter(finished_at=None).exists()
        or Suggestion.objects.filter(item__project=project).exists()
    )


def _highest_ids(project: Project) -> dict[int, int]:
    """Return, for each question of any version, the highest id that a label of it has had."""

    def highest_below(spec: dict[str, Any]) -> int:
        return max((max(n["id"], highest_below(n)) for n in spec.get("labels", ())), default=0)

    found: dict[int, int] = defaultdict(int)
    for spec in project.versions.values_list("spec", flat=True).iterator():
        for question in spec.get("questions", [spec]):
            id = question.get("id", 1)
            found[id] = max(found[id], highest_below(question))
    return dict(found)


def _with_examples(nodes: tuple[Node, ...], examples: dict[int, str]) -> tuple[Node, ...]:
    return tuple(
        replace(node, examples=tuple(dict.fromkeys([*node.examples, examples[node.id]])))
        if node.id in examples
        else replace(node, children=_with_examples(node.children, examples))
        for node in nodes
    )


def _with_none_example(guidelines: str, text: str) -> str:
    line = "- " + re.sub(r"([\\`*_\[\]<>&~|]|^[#+-]|(?<=\d)[.)](?= ))", r"\\\1", text)
    if line in guidelines.splitlines():
        return guidelines
    before, _, after = guidelines.partition(NONE_EXAMPLES)
    return f"{before.rstrip()}\n\n{NONE_EXAMPLES}\n\n{line}\n{after.lstrip()}".strip()
