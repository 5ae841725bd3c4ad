"""Scripts and styles go out compressed, to about a third, for annotators on a slow link."""

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.middleware.gzip import GZipMiddleware


class StaticCompression(GZipMiddleware):
    """Pages are left as they are, since their compressed length could give a secret away."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if response.status_code == 200 and request.path.startswith(settings.STATIC_URL):
            return super().process_response(request, response)
        return response
