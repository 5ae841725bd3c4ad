from goldstandard.models.decisions import Batch, Claim, Curation, Decision, Proposal
from goldstandard.models.hints import Precedent, Suspect
from goldstandard.models.releases import Release, ReleaseRow

__all__ = [
    "Batch",
    "Claim",
    "Curation",
    "Decision",
    "Precedent",
    "Proposal",
    "Release",
    "ReleaseRow",
    "Suspect",
]
