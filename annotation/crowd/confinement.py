"""Keeping a worker's sign-in to their own work. A route that is not named here is refused."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from annotation.web.failures import failure

# A worker is a member of one project, so those that name a project open in no other.
OPEN_TO_WORKERS = frozenset(
    (
        *("crowd:enter", "crowd:come_back", "crowd:own_part", "api:crowd:own_part"),
        *("account_logout", "work:outboxes", "work:annotate", "work:my-answers", "work:revise"),
        *("api:work:next", "api:work:answers", "api:work:skips", "api:work:returns"),
        *("api:work:my-answers", "api:work:my-flags", "api:work:my-progress"),
        *("api:work:sentences", "api:work:suggestion-examples"),
        *("codebook:read", "codebook:changes"),
    )
)
# Every page links to these, so they lead to the worker's own page.
FIRST_PAGES = frozenset(("projects:list", "projects:overview"))
REFUSAL = "You came in by a link that opens only your own work. Sign out to do anything else."


def admits(user: Any, route: str) -> bool:
    """Whether the route is within the user's reach. For a save, it does not even load the user."""
    return route in OPEN_TO_WORKERS or not getattr(user, "is_worker", False)


class Middleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        assert request.resolver_match
        route = request.resolver_match.view_name
        if admits(request.user, route):
            return None
        if route in FIRST_PAGES:
            return redirect("crowd:own_part")
        return failure(request, 403, REFUSAL)
