from hypothesis import settings

from tests.browser import chromium, new_page, page_for
from tests.installation import installation
from tests.services import postgres, postgres_url, redis_server

__all__ = [
    "chromium",
    "installation",
    "new_page",
    "page_for",
    "postgres",
    "postgres_url",
    "redis_server",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
