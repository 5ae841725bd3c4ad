from goldstandard.models.decisions import Batch, Claim, Curation, Decision, Proposal, Ruling
from goldstandard.models.hints import Precedent, Suspect
from goldstandard.models.releases import Change, Comparison, Release, ReleaseRow

__all__ = [
    "Batch",
    "Change",
    "Claim",
    "Comparison",
    "Curation",
    "Decision",
    "Precedent",
    "Proposal",
    "Release",
    "ReleaseRow",
    "Ruling",
    "Suspect",
]
