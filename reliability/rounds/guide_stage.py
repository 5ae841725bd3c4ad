"""The guide's pilot stage, with how far people agreed in the pilot."""

from annotation.guide.pilot_stage import Agreement, pilot
from annotation.guide.registry import Stage
from annotation.guide.study import Study
from annotation.models import Member, Round


def pilot_stage(study: Study) -> Stage:
    return pilot(study, _read_agreement)


def _read_agreement(member: Member, tried: Round) -> Agreement | None:
    """Return the lowest α of the pilot's questions, if it has any that the member may see.

    It goes by α itself, since a pilot's interval is nearly always too wide for a verdict.
    """
    from reliability.report.verdict import RELIABLE
    from reliability.rounds.comparison import compare_rounds

    alphas = {
        one["question"]: value
        for one in compare_rounds(member, [tried])
        if (value := one["rounds"][0]["alpha"]["value"]) is not None
    }
    if not alphas:
        return None
    name = min(alphas, key=alphas.__getitem__)
    lowest = round(alphas[name], 2)
    whose = "" if member.project.codebook.is_plain else f" for “{name}”"
    whose += ", the weakest question" * (len(alphas) > 1)
    return Agreement(f"α was {lowest:.2f}{whose}", is_enough=lowest >= RELIABLE, aim=RELIABLE)
