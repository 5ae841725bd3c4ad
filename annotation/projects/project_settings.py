"""Changing a project's settings while people work."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from annotation import audit
from annotation.answers.gold import batch_size, rules_changed, settle_all
from annotation.db import sql
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.items import blind
from annotation.jobs.due import changed, want
from annotation.models import Item, Job, Member, Project
from annotation.projects.lifecycle import MAX_ANSWERS_PER_ITEM, check_sampling, language_code
from annotation.words import counted

TITLES = {
    "name": "name",
    "language": "language",
    "per_item": "answers per item",
    "blind_share": "blind share",
    "blind_coders": "annotators per blind item",
    "blind_first": "serving of the blind sample",
    "principal": "principal annotator",
    "show_names": "showing of names",
    "shown_metadata": "shown metadata",
}
MAX_SHOWN = 20
# Names of metadata are looked for in this many items, spread over the project.
_ITEMS_SAMPLED = 2_000


def change_settings(project: Project, *, by: Member | None, **values: Any) -> None:
    """Set any of `TITLES`. No answer is lost, and no curator's decision changes."""
    with locked(project):
        if "shown_metadata" in values:
            project.refresh_from_db(fields=["shown_metadata"])
            values["shown_metadata"] = list(dict.fromkeys(values["shown_metadata"] or ())) or None
        if "language" in values:
            values["language"] = language_code(values["language"])
        news = {name: value for name, value in values.items() if getattr(project, name) != value}
        _check(project, news)
        needs_more = news.get("per_item", 0) > project.per_item
        for name, value in news.items():
            _log(project, name, value, by)
            setattr(project, name, value)
        project.save(update_fields=[*news])
        if news.keys() & {"blind_share", "blind_first"}:
            blind.share_changed(project)
        if news.keys() & {"per_item", "blind_coders", "principal"}:
            rules_changed(project, afresh=needs_more)
        if news:
            changed(project, "settings")


def show_metadata(project: Project, names: Iterable[str], *, by: Member | None) -> None:
    """Add these to the names of the metadata that annotators and curators see."""
    with locked(project):
        project.refresh_from_db(fields=["shown_metadata"])
        change_settings(project, by=by, shown_metadata=[*(project.shown_metadata or ()), *names])


def list_metadata(project: Project) -> list[str]:
    """Return the names of the metadata that is shown, and then of that which could be."""
    first, last = project.find_first_item_id(), project.last_item_id
    step = max(last - first, 0) // _ITEMS_SAMPLED + 1
    sampled = project.items.filter(id__in=sql.listed([*range(first, last, step), last]))
    found = {name for one in sampled.values_list("metadata", flat=True) for name in one or ()}
    return list(dict.fromkeys([*(project.shown_metadata or ()), *sorted(found)]))


def wanting_second_answers(project: Project) -> QuerySet[Item]:
    """Return the items with gold that is one answer because its annotator was alone then."""
    # Gold for an optional question is also single where only one person filled it in.
    questions = [one.id for one in project.codebook.essential if one.required]
    golds = project.golds.filter(question__in=questions, state=Item.State.SINGLE)
    single = project.items.filter(id__in=golds.values("item"), public=False)
    return single.none() if project.lone_annotator or project.per_item == 1 else single


def ask_for_second_answers(project: Project, *, by: Member | None) -> int:
    """Open those items again, and return how many. They have no gold until answers agree."""
    with locked(project):
        if count := wanting_second_answers(project).count():
            detail = f"Asked for second answers on {counted(count, 'item')}"
            audit.record(project, "settings", detail, by=by)
        if count > batch_size(project):
            want(project, "second_answers")
        else:
            _reopen_singles(project)
    return count


def second_answers_job(job: Job) -> None:
    assert job.project
    _reopen_singles(job.project)


def _reopen_singles(project: Project) -> None:
    ids = sorted(wanting_second_answers(project).values_list("id", flat=True))
    settle_all(project, ids, afresh=True)


def _check(project: Project, news: dict[str, Any]) -> None:
    check_sampling(
        per_item=news.get("per_item", project.per_item),
        blind_share=news.get("blind_share", project.blind_share),
    )
    if len(news.get("shown_metadata") or ()) > MAX_SHOWN:
        raise InputError(
            f"At most {MAX_SHOWN} kinds of metadata can be shown.", field="shown_metadata"
        )
    if (principal := news.get("principal")) and principal.set_aside:
        raise InputError(
            f"The answers of {principal.name} are set aside: put them back first.",
            field="principal",
        )
    coders = news.get("blind_coders", Project.EVERYONE)
    if coders != Project.EVERYONE and not 2 <= coders <= MAX_ANSWERS_PER_ITEM:
        raise InputError(
            f"A blind item takes 2 to {MAX_ANSWERS_PER_ITEM} annotators, or 0 for everyone.",
            field="blind_coders",
        )


def _log(project: Project, name: str, value: Any, by: Member | None) -> None:
    if name == "principal":
        detail = "Made principal annotator" if value else "No longer principal annotator"
        audit.record(project, "settings", detail, by=by, about=value or project.principal)
    elif name == "language":
        audit.record(project, "settings", f"Set the language to {value or 'automatic'}", by=by)
    elif name == "blind_first":
        detail = f"The blind sample is served {'first' if value else 'among the other items'}"
        audit.record(project, "settings", detail, by=by)
    elif name == "show_names":
        detail = f"Curators {'see' if value else 'do not see'} names before they decide"
        audit.record(project, "settings", detail, by=by)
    elif name == "shown_metadata":
        detail = f"Metadata shown with each item: {', '.join(value or ['none'])}"
        audit.record(project, "settings", detail, by=by)
    else:
        detail = f"Changed the {TITLES[name]} from {getattr(project, name)} to {value}"
        audit.record(project, "settings", detail, by=by)
