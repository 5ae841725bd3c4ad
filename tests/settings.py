"""The product's settings, on a scratch data folder. DATABASE_URL selects PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["INTERCODER_HOME"] = tempfile.mkdtemp(prefix="intercoder-tests-")
atexit.register(shutil.rmtree, os.environ["INTERCODER_HOME"], ignore_errors=True)
os.environ.setdefault("INTERCODER_EMBEDDINGS", "off")
# Playwright keeps an event loop running in the thread of the tests.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from intercoder.settings import *  # noqa: F403
from intercoder.settings import DATABASES, HOME

if DATABASES["default"]["ENGINE"] == "intercoder.sqlite":
    # A file, so that threads lock it as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    # A test's one transaction can outgrow the cache, and nothing need wait for the disk.
    DATABASES["default"]["OPTIONS"]["init_command"] += (
        "; PRAGMA cache_size=-64000; PRAGMA temp_store=MEMORY; PRAGMA synchronous=OFF"
    )
else:
    # `tests.services` has given it its tables, and a copy is quicker than the migrations.
    DATABASES["default"]["TEST"] = {"TEMPLATE": DATABASES["default"]["NAME"]}
# The live server's threads come and go, and would leave their connections open.
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# A developer's own language model is never called.
LLM_URL = LLM_KEY = ""
# Each test client would otherwise list every static file, a tenth of the cost of tests of pages.
WHITENOISE_AUTOREFRESH = True
# Pages are handed from test to test, with the scripts and styles that they have fetched.
WHITENOISE_MAX_AGE = 3600
