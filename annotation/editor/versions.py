"""Publishing a codebook as a project's next version."""

import re
from dataclasses import replace
from typing import Any

from django.utils import timezone

from annotation import audit
from annotation.answers.gold import rules_changed, settle
from annotation.codebook import Codebook, LabelIds, Node
from annotation.codebook.changes import changes, reads_alike
from annotation.codebook.keys import check_keys
from annotation.codebook.question import category_id
from annotation.codebook.revisions import check_answers_fit, revise
from annotation.codebook.spec import to_spec
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import changed
from annotation.models import Assignment, CodebookVersion, Item, Member, Project, Suggestion
from annotation.work.holds import HOLD, release

NONE_EXAMPLES = "## Examples where no label applies"


def publish(
    project: Project,
    codebook: Codebook,
    *,
    by: Member | None,
    note: str = "",
    based_on: int | None = None,
) -> CodebookVersion:
    """`based_on` is the version that was edited: it is refused if another has come since."""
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
    """What publishing this codebook would store."""
    old, answers = project.codebook, _stored_answers(project)
    keep = {*old.categories} if _answers_on_their_way(project, by) else used_categories(project)
    specs = project.versions.values_list("spec", flat=True).iterator()
    new = revise(old, codebook, keep=keep, first_free_id=max(map(_highest_id, specs)) + 1)
    check_answers_fit(new, answers)
    check_keys(new)
    return _with_unmerged_differences(project, new)


def _with_unmerged_differences(project: Project, new: Codebook) -> Codebook:
    """A label whose merge is undone gets back the distances that it had before."""
    pairs = {frozenset(pair[:2]): pair for pair in new.differences}
    for id, node in project.codebook.categories.items():
        if node.merged_into is None or new.categories.get(id, node).merged_into is not None:
            continue
        earlier = map(project.codebook_at, range(project.version - 1, 0, -1))
        apart = (one for one in earlier if one.categories.get(id, node).merged_into is None)
        for a, b, distance in next(apart, new).differences:
            is_its_own = id in (category_id(a), category_id(b))
            if is_its_own and {a, b} <= new.position.keys() and not new.multiple:
                pairs.setdefault(frozenset((a, b)), (a, b, distance))
    return replace(new, differences=tuple(pairs.values()))


def used_categories(project: Project) -> set[int]:
    """The ids of the categories in any answer, gold label or suggestion, past ones included."""
    return {category_id(id) for answer in _stored_answers(project) for id in answer}


def add_example(project: Project, item: Item, answer: LabelIds, *, by: Member | None) -> None:
    """Publish the item as an example of its labels. Everyone counts as having seen it."""
    with locked(project):
        codebook, text = project.codebook, " ".join(item.text.split())
        examples = {}
        for label in map(codebook.label, answer or ()):
            verdict = " ".join(filter(None, [label.valence, item.target and f"for {item.target}"]))
            examples[label.node.id] = f"{text} ({verdict})" if verdict else text
        new = replace(codebook, nodes=_with_examples(codebook.nodes, examples))
        if not answer:
            new = replace(new, guidelines=_with_none_example(codebook.guidelines, text))
        if not changes(codebook, new):
            raise InputError("This item is an example in the codebook already.")
        publish(project, new, by=by, note="Added an example")
        project.items.filter(pk=item.pk).update(public=True)
        item.public = True
        release(project, item=item)
        settle(project, [item.pk])


def _stored_answers(project: Project) -> list[LabelIds]:
    keys = project.label_sets.values_list("key", flat=True)
    return [tuple(map(int, key.split(","))) if key else () for key in keys]


def _answers_on_their_way(project: Project, by: Member | None) -> bool:
    """An open screen, a load or a suggestion may name a label that no answer has yet."""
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


def _highest_id(spec: dict[str, Any]) -> int:
    return max([spec.get("id", 0), *map(_highest_id, spec.get("labels", ()))])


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
