"""Who may open a project: outsiders get 404, and members below the role get 403."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from annotation.errors import ConflictError, InputError
from annotation.models import Member, Role
from annotation.web.failures import failure

View = Callable[..., HttpResponseBase]


def memberships(user: Any) -> QuerySet[Member]:
    own = Member.objects.filter(user=user).exclude(status=Member.Status.REMOVED)
    return own.select_related("project").order_by("project__name")


def member_for(user: Any, slug: str, role: str) -> Member:
    member = memberships(user).filter(project__slug=slug).first()
    if member is None:
        raise Http404("There is no such project among yours.")
    if not member.can(role):
        raise PermissionDenied(f"Only a project's {_AT_LEAST[role]} can do this.")
    return member


def project_view(role: str) -> Callable[[View], View]:
    """Turn `view(request, member, ...)` into a view of the URL's `slug`.

    Its templates get `project` and `member`. An InputError that it lets through is shown.
    """

    def decorate(view: View) -> View:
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
