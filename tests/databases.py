"""Migrated databases to copy. Migrating takes several times as long as starting a command."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from tests.needs import ROOT


def set_up_tables(home, step, **variables):
    """Run `migrate` or the quicker `prepare` on a data folder's database, or on DATABASE_URL."""
    code = f"from annotation.db.installation import {step}; {step}()"
    command = [sys.executable, "-m", "intercoder", "shell", "--no-imports", "-c", code]
    subprocess.run(command, env=own_environment(home) | variables, check=True)


def own_environment(home):
    """The variables of a process that runs this checkout on this data folder."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DJANGO_") and name not in ("DATABASE_URL", "REDIS_URL")
    }
    return inherited | {"INTERCODER_HOME": str(home), "PYTHONPATH": str(ROOT)}


def copy_migrated_sqlite(path):
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copyfile(_migrated_sqlite(), path)


@cache
def _migrated_sqlite():
    """It is kept between runs, for as long as the migrations and the libraries stay the same."""
    sources = [*sorted(ROOT.glob("*/migrations/0*.py")), ROOT / "constraints.txt"]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    kept = ROOT / ".pytest_cache" / f"migrated-{digest}.sqlite3"
    kept.parent.mkdir(exist_ok=True)
    with FileLock(f"{kept}.lock"):
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=kept.parent) as home:
                set_up_tables(home, "migrate")
                Path(home, "intercoder.sqlite3").rename(kept)
    return kept
