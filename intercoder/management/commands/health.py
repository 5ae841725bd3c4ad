from typing import Any

from django.conf import settings
from django.db import connection

from annotation.commands import IntercoderCommand
from annotation.errors import InputError


class Command(IntercoderCommand):
    help = "Check that the database, and Redis if it is set, can be reached."
    example = "intercoder health"
    needs_database = False

    def handle(self, **options: Any) -> None:
        import redis  # Here, so that listing the commands does not load it.

        connection.ensure_connection()
        try:
            if settings.REDIS_URL:
                redis.Redis.from_url(settings.REDIS_URL, socket_timeout=5).ping()
        except redis.RedisError as error:
            raise InputError(f"Redis cannot be reached: {error}") from None
        self.stdout.write("ok")
