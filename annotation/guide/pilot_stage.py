"""Where a study stands with its pilots: code, meet, revise, and try again."""

from datetime import timedelta

from annotation.guide.registry import Stage
from annotation.guide.study import Study
from annotation.models import Round
from annotation.rounds.progress import progress_of
from annotation.words import counted

# A team that has not met about a pilot by then has chosen not to.
_MEETING_WITHIN = timedelta(days=14)


def pilot(study: Study) -> Stage:
    pilots = list(study.project.rounds.filter(is_pilot=True).order_by("number"))
    if running := [one for one in pilots if one.is_open]:
        return _running(study, running[0])
    if pilots:
        return _ended(study, pilots[-1], len(pilots))
    link = study.admin_link("rounds:new", "Start a pilot") if study.project.item_count else None
    if study.is_under_way:
        return Stage(
            "skipped", "The coding began without a pilot.", None if study.is_coded else link
        )
    step = "Have everyone code the same few items, to find out where the codebook is unclear."
    return Stage("to_do", "A trial of the codebook, kept out of the study's figures.", link, step)


def _running(study: Study, round: Round) -> Stage:
    progress = progress_of(round)
    link = study.link("round_reports:detail", "Open the pilot", round.number)
    given, wanted = progress.answers, progress.answers + progress.left
    summary = f"“{round.name}” has {given:,} of {counted(wanted, 'answer')}."
    if progress.is_complete:
        step = f"“{round.name}” has its answers. Look at its figures, end it, and meet about it."
    elif any(one.left for one in progress.people if one.member == study.member):
        link, step = study.annotate_link, f"Answer your items of “{round.name}”."
    else:
        awaited = sum(bool(one.left) for one in progress.people)
        who = counted(awaited, "annotator") if awaited else "annotators"
        step = f"“{round.name}” is waiting for {who}."
    return Stage("under_way", summary, link, step)


def _ended(study: Study, round: Round, count: int) -> Stage:
    assert round.ended_at
    summary = f"{counted(count, 'pilot')}. The latest was “{round.name}”."
    is_revised = study.project.version > (round.version or 0)
    if not round.discussed_at and not is_revised and study.now - round.ended_at < _MEETING_WITHIN:
        link = study.link("round_reports:meeting", "Hold the meeting", round.number)
        if not study.is_coded:
            return Stage("under_way", summary, link, f"Go through “{round.name}” with the team.")
    since = max(round.ended_at, round.discussed_at or round.ended_at)
    has_gone_on = study.is_coded or any(p.last_at and p.last_at > since for p in study.paces)
    if has_gone_on or not study.member.is_admin:
        return Stage("done", summary, study.link("round_reports:list", "Compare the rounds"))
    if is_revised:
        step = (
            "The codebook has changed since the pilot. Try it on new items, or just go on coding."
        )
        return Stage("under_way", summary, study.link("rounds:new", "Start another pilot"), step)
    step = (
        "Revise the codebook where people read it differently. If they did not, just go on coding."
    )
    return Stage("under_way", summary, study.link("codebook:edit", "Revise the codebook"), step)
