"""The stage of gold, and what waits for curators, for the project's guide."""

from collections.abc import Iterator

from django.db.models import Count

from annotation.guide.registry import Stage, Waiting
from annotation.guide.study import Study
from annotation.words import counted
from goldstandard.decisions.focus import Focus
from goldstandard.flags.flags import find_flags
from goldstandard.models import Suspect
from goldstandard.queues.claims import LATE_ANSWER, Kind
from goldstandard.queues.suspects import find_suspects

Reason = Suspect.Reason
# By ground for doubt: the entry's key, how its sentence ends, and its link. A model's doubts are
# left out, since there are always some and nobody waits for an answer to them.
_DOUBTS = {
    Reason.OBJECTION.value: ("objections", "an annotator objects to", "Answer the objections"),
    LATE_ANSWER: ("late_answers", "a later answer contradicts", "Look again"),
    Reason.RETIRED.value: ("retired_labels", "has a retired label", "Look again"),
    Reason.UNMERGED.value: ("undone_merges", "dates from a merge that was undone", "Look again"),
    Reason.REDEFINED.value: ("new_definitions", "is older than a changed definition", "Look again"),
}


def waiting_for_curators(study: Study) -> Iterator[Waiting]:
    project = study.project
    if flags := find_flags(project, waiting=True).count():
        text = f"{counted(flags, 'flag')} from annotators"
        yield Waiting("flags", flags, text, study.link("gold:flags", "Read the flags"))
    if disputed := study.counts["disputed"]:
        link = study.link("gold:queue", "Decide the disputes")
        yield Waiting("disputes", disputed, counted(disputed, "disputed item"), link)
    suspects = find_suspects(Focus.of(study.member)).filter(reason__in=[*_DOUBTS])
    counts = dict(suspects.values_list("reason").annotate(Count("item", distinct=True)))
    counts[LATE_ANSWER] = project.items.filter(doubted=True).count()
    for ground, (key, what, action) in _DOUBTS.items():
        if count := counts.get(ground):
            link = study.link("gold:queue", action, queue=Kind.CONSISTENCY.value, ground=ground)
            yield Waiting(key, count, f"{counted(count, 'item')} whose gold {what}", link)


def gold_stage(study: Study) -> Stage:
    gold, disputed = study.counts["gold"], study.counts["disputed"]
    if not gold and not disputed:
        return Stage("to_do", "Answers that agree become gold, and a curator decides the rest.")
    summary = f"{counted(gold, 'item')} with gold, and {disputed:,} disputed."
    is_done = study.is_coded and not disputed
    return Stage("done" if is_done else "under_way", summary, study.link("gold:queue", "Open gold"))
