"""Makes the stored installation: `python -m tests.stored.make`.

Once a version is released, its files are never made again: every later one must open them.
"""

import gzip
import json
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import django

HERE = Path(__file__).parent


def main():
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings")
    django.setup()
    from django.conf import settings

    from annotation.db import installation
    from tests.stored import models
    from tests.study import command_json, exported, figures, make_study, records
    from transfer.archive.backups import back_up

    installation.prepare()
    study = make_study()
    expected = {
        "report": figures(command_json("report", "study"), FIGURES),
        "exports": {what: records(exported(study, what)) for what in ("answers", "gold")},
        "models": {},
    }
    for name, codebook in models.CODEBOOKS.items():
        data = models.trained(codebook)
        (HERE / f"{name}.model.gz").write_bytes(gzip.compress(data, mtime=0))
        expected["models"][name] = models.probabilities(data).tolist()
    (HERE / "expected.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode(), mtime=0))
    (HERE / "archive.intercoder").write_bytes(exported(study, "archive"))
    back_up(HERE / "backup.intercoder")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy"
        with closing(sqlite3.connect(settings.DATABASES["default"]["NAME"])) as database:
            database.execute("VACUUM INTO ?", [str(copy)])
        (HERE / "intercoder.sqlite3.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))


FIGURES = ("basis", "items", "annotators", "answers", "alpha", "alpha_nominal", "pi", "percent")

if __name__ == "__main__":
    main()
