from annotation.models.accounts import Identity, Link, Token, User
from annotation.models.answers import Answer, Assignment, Gold, Revision, Suggestion, Value
from annotation.models.crowd import Crowd, CrowdLink, PayLine, PayList, Worker
from annotation.models.items import Document, Item, Load, PilotItem, Round, SeenText
from annotation.models.jobs import Job
from annotation.models.projects import AuditEntry, CodebookVersion, Member, Project, Role

__all__ = [
    "Answer",
    "Assignment",
    "AuditEntry",
    "CodebookVersion",
    "Crowd",
    "CrowdLink",
    "Document",
    "Gold",
    "Identity",
    "Item",
    "Job",
    "Link",
    "Load",
    "Member",
    "PayLine",
    "PayList",
    "PilotItem",
    "Project",
    "Revision",
    "Role",
    "Round",
    "SeenText",
    "Suggestion",
    "Token",
    "User",
    "Value",
    "Worker",
]
