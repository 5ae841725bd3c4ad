"""Changing a project's settings while people work."""

from typing import Any

from django.db.models import QuerySet

from annotation import audit
from annotation.answers.gold import BATCH, rules_changed, settle_all
from annotation.db.locks import locked
from annotation.errors import InputError
from annotation.items import blind
from annotation.jobs.due import changed, want
from annotation.models import Item, Job, Member, Project
from annotation.projects.lifecycle import MAX_ANSWERS_PER_ITEM, check_sampling
from annotation.words import counted

TITLES = {
    "name": "name",
    "per_item": "answers per item",
    "blind_share": "blind share",
    "blind_coders": "annotators per blind item",
    "principal": "principal annotator",
    "show_names": "showing of names",
}


def change_settings(project: Project, *, by: Member | None, **values: Any) -> None:
    """Set any of `TITLES`. No answer is lost, and no curator's decision changes."""
    with locked(project):
        news = {name: value for name, value in values.items() if getattr(project, name) != value}
        _check(project, news)
        needs_more = news.get("per_item", 0) > project.per_item
        for name, value in news.items():
            _log(project, name, value, by)
            setattr(project, name, value)
        project.save(update_fields=[*news])
        if "blind_share" in news:
            blind.share_changed(project)
        if news.keys() & {"per_item", "blind_coders", "principal"}:
            rules_changed(project, afresh=needs_more)
        if news:
            changed(project, "settings")


def wanting_second_answers(project: Project) -> QuerySet[Item]:
    """Items whose gold is one answer only because their annotator was alone at the time."""
    single = project.items.filter(state=Item.State.SINGLE, public=False)
    return single.none() if project.lone_annotator or project.per_item == 1 else single


def ask_for_second_answers(project: Project, *, by: Member | None) -> int:
    """Give how many items are open again. They have no gold until their answers agree."""
    with locked(project):
        if count := wanting_second_answers(project).count():
            detail = f"Asked for second answers on {counted(count, 'item')}"
            audit.record(project, "settings", detail, by=by)
        if count > BATCH:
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
    elif name == "show_names":
        detail = f"Curators {'see' if value else 'do not see'} names before they decide"
        audit.record(project, "settings", detail, by=by)
    else:
        detail = f"Changed the {TITLES[name]} from {getattr(project, name)} to {value}"
        audit.record(project, "settings", detail, by=by)
