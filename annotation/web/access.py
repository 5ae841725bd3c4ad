"""Who may open a project: outsiders get 404, and members below the role get 403."""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import DEFAULT_DB_ALIAS
from django.db.models import DateTimeField, JSONField, Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.views.decorators.http import require_http_methods

from annotation.db import sql
from annotation.errors import ConflictError, InputError
from annotation.models import Member, Project, Role
from annotation.web.failures import failure

View = Callable[..., HttpResponseBase]
PAUSED = "An admin has paused you in this project, so you cannot do this for now."
MEMBERSHIPS = (
    "annotation_member m JOIN annotation_project p ON p.id = m.project_id AND m.status <> 'removed'"
)


def memberships(user: Any) -> QuerySet[Member]:
    own = Member.objects.filter(user=user).exclude(status=Member.Status.REMOVED)
    return own.select_related("project").order_by("project__name")


def member_for(user: Any, slug: str, role: str) -> Member:
    member = _membership(user, slug)
    if member is None:
        raise Http404("There is no such project among yours.")
    if not member.can(role):
        if member.status == Member.Status.PAUSED:
            raise PermissionDenied(PAUSED)
        raise PermissionDenied(f"Only a project's {_AT_LEAST[role]} can do this.")
    return member


def _membership(user: Any, slug: str) -> Member | None:
    """In plain SQL, because the ORM takes longer to build this query than many a call takes."""
    found = sql.row(
        f"SELECT {membership_columns()} FROM {MEMBERSHIPS} WHERE m.user_id = %s AND p.slug = %s",
        [user.pk, slug],
    )
    return read_membership(found) if found else None


@cache
def membership_columns() -> str:
    own, projects = _plain_columns(Member), _plain_columns(Project)
    return ", ".join([*(f'm."{name}"' for name in own), *(f'p."{name}"' for name in projects)])


def read_membership(row: Sequence[Any]) -> Member:
    """Return the member, with their project, whose `membership_columns` these are."""
    own, projects = _plain_columns(Member), _plain_columns(Project)
    member = Member.from_db(DEFAULT_DB_ALIAS, own, row[: len(own)])
    member.project = Project.from_db(DEFAULT_DB_ALIAS, projects, row[len(own) :])
    return member


@cache
def _plain_columns(model: type[Model]) -> list[str]:
    """Those that need no conversion. Django fetches the others if they are asked for."""
    fields = model._meta.concrete_fields
    return [field.attname for field in fields if not isinstance(field, DateTimeField | JSONField)]


def project_view(role: str) -> Callable[[View], View]:
    """Turn `view(request, member, ...)` into a view of the URL's `slug`.

    Its templates get `project` and `member`. An InputError that it lets through is shown.
    """

    def decorate(view: View) -> View:
        @require_http_methods(["GET", "HEAD", "POST"])
        @login_required
        @wraps(view)
        def checked(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            request.member = member = member_for(request.user, slug, role)  # type: ignore[attr-defined]
            try:
                return view(request, member, **kwargs)
            except InputError as error:
                return failure(
                    request, 409 if isinstance(error, ConflictError) else 400, str(error)
                )

        return checked

    return decorate


_AT_LEAST = {Role.CURATOR.value: "curators and admins", Role.ADMIN.value: "admins"}
