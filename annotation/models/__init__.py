from annotation.models.accounts import Identity, Link, Token, User
from annotation.models.answers import Assignment, Revision, Suggestion
from annotation.models.items import Document, Item, LabelSet, Load, Round, SeenText
from annotation.models.jobs import Job
from annotation.models.projects import AuditEntry, CodebookVersion, Member, Project, Role

__all__ = [
    "Assignment",
    "AuditEntry",
    "CodebookVersion",
    "Document",
    "Identity",
    "Item",
    "Job",
    "LabelSet",
    "Link",
    "Load",
    "Member",
    "Project",
    "Revision",
    "Role",
    "Round",
    "SeenText",
    "Suggestion",
    "Token",
    "User",
]
