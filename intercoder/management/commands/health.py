from typing import Any

from django.conf import settings

from annotation.commands import IntercoderCommand
from annotation.db import health
from annotation.errors import InputError


class Command(IntercoderCommand):
    help = "Check that answers can be stored, and that Redis can be reached if it is set."
    example = "intercoder health"

    def handle(self, **options: Any) -> None:
        import redis  # Here, so that listing the commands does not load it.

        if reason := health.problem():
            raise InputError(reason)
        try:
            if settings.REDIS_URL:
                redis.Redis.from_url(settings.REDIS_URL, socket_timeout=5).ping()
        except redis.RedisError as error:
            raise InputError(f"Redis cannot be reached: {error}") from None
        self.stdout.write("ok")
