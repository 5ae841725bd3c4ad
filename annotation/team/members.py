from annotation import audit
from annotation.locking import locked
from annotation.models import Member, Project, Role, User
from annotation.team.counting import recount_team


def add_member(project: Project, *, user: User, role: str, by: Member | None) -> Member:
    """Give an account a role. It takes over answers that were loaded under its name."""
    with locked(project):
        members = project.members.all()
        member = (
            members.filter(user=user).first()
            or members.filter(user=None, name=user.username).first()
            or Member(project=project, name=_free_name(project, user.username))
        )
        member.user, member.role, member.status = user, role, Member.Status.ACTIVE
        member.annotates = member.annotates or role == Role.ANNOTATOR
        member.seen_version = member.seen_version or project.version
        member.save()
        recount_team(project)
        audit.record(project, "members", f"Added as {role}", by=by, about=member)
    return member


def _free_name(project: Project, wanted: str) -> str:
    taken = set(project.members.values_list("name", flat=True))
    names = [wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)
