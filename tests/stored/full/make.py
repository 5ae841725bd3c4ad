"""How the files beside this one were made, with simulated annotators, by version 0.1's code.

They are never made again: every later version must open them.
"""

import gzip
import json
import os
import random
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import django
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.stored.full.observations import Caller, exported, observe, run

HERE = Path(__file__).parent
WORDS = {
    "Sport": ["goal", "match", "coach", "league", "striker", "stadium"],
    "Money": ["bank", "loan", "profit", "shares", "budget", "interest"],
    "Weather": ["rain", "storm", "frost", "sunshine", "clouds", "wind"],
}
draw = random.Random(1)


def topic(key):
    return list(WORDS)[int(key) % 3]


def wrong(key):
    return topic(int(key) + 1)


def texts(keys):
    return [
        {
            "item": str(key),
            "text": f"The {' and the '.join(draw.sample(WORDS[topic(key)], 3))}, report {key}.",
            "date": f"2024-01-{1 + key % 28:02}",
            "desk": "AB"[key % 2],
        }
        for key in keys
    ]


def create(slug):
    from annotation.codebook.spec import from_spec
    from tests.factories import make_project

    make_project(slug, codebook=from_spec({"labels": [*WORDS, "Finance"]}), items=0)
    return Caller(slug, "kim", "admin")


def load(admin, name, rows, **options):
    admin("post", "loads/", {"name": name, "rows": rows, **options})


def annotate(people, turns):
    """Each is wrong one time in five, and says Finance for some of Money until the two merge."""
    for _ in range(turns):
        for person in people:
            if not (served := person("post", "next/")):
                continue
            item, roll = served["item"], draw.random()
            label = wrong(item["key"]) if roll < 0.2 and not served["training"] else None
            label = label or topic(item["key"])
            label = "Finance" if label == "Money" and roll > 0.7 else label
            if 0.2 < roll < 0.24 and not served["training"]:
                person("post", "skips/", {"item": item["id"]})
            else:
                person("post", "answers/", {"item": item["id"], "labels": [label], "seconds": 3})


def make_study():
    from annotation.jobs.runner import catch_up

    kim = create("study")
    load(kim, "texts.csv", texts(range(130)))
    load(kim, "gold.csv", [{"item": str(key), "gold": topic(key)} for key in range(45)])
    earlier = [{"item": str(k), "annotator": "Earlier", "label": topic(k)} for k in range(40, 50)]
    load(kim, "earlier.csv", earlier)
    team = [Caller("study", name) for name in ("ana", "ben", "cy")]
    kim("patch", "training/", {"pass_mark": 30, "check_every": 10})
    kim("post", "training/items/", {"count": 3})
    annotate(team, 28)
    kim("post", "releases/", {"name": "Pilot", "note": "Before the merge"})

    spec = kim("get", "codebook/")["codebook"]
    spec["labels"][3]["merged_into"] = spec["labels"][1]["id"]
    spec["labels"][2]["definition"] = "Also the seasons."
    kim("post", "codebook/", {"codebook": spec, "note": "Finance is Money"})
    run("train", "study")
    catch_up()
    annotate(team, 16)
    kim("post", "codebook/rounds/", {"label": "Weather", "name": "Weather again"})
    annotate(team, 10)

    def decide(case, **more):
        item = case["item"]
        body = {"item": item["id"], "labels": [topic(item["key"])], "reason": "gap"}
        return kim("post", "decisions/", body | more)

    disputes = kim.list("disputes")
    decide(disputes[0], note="Undo me")
    decide(disputes[1], note="A load replaces this")
    kim("post", f"decisions/{decide(disputes[2])['id']}/undo/")
    kim("post", "decisions/", {"item": disputes[3]["item"]["id"], "outcome": "exclude"})
    kim("post", "decisions/", {"item": disputes[4]["item"]["id"], "outcome": "more"})
    annotate(team, 1)
    batch = kim("post", "batches/", {"method": "dawid_skene"})
    kim("post", f"batches/{batch['id']}/accept/", {"threshold": 0.5})
    kim("post", "releases/", {"name": "Final"})

    def guesses(keys, label):
        return [
            {"item": str(key), "model": "outside", "label": label(key), "confidence": 0.75}
            for key in keys
        ]

    load(kim, "outside.csv", guesses(range(130), topic))
    catch_up()
    # The last two loads can be undone, and leave jobs pending.
    load(kim, "outside again.csv", guesses(range(100, 110), wrong))
    replace_answers_and_gold(kim, disputes[1]["item"]["key"])


def replace_answers_and_gold(kim, decided_key):
    gold = exported("study", "gold")
    agreed = {row["item"] for row in gold if row["gold_origin"] == "agreed"}
    answers = exported("study", "answers")
    own = [row for row in answers if row["item"] in agreed and row["annotator"] == "ana"][:4]
    rows = [{"item": r["item"], "annotator": "ana", "label": wrong(r["item"])} for r in own]
    rows += [{"item": key, "gold": wrong(key)} for key in (decided_key, "3", "4")]
    rows += [row | {"annotator": "Late", "label": "Sport"} for row in texts(range(130, 134))]
    load(kim, "corrections.csv", rows, replace=True)


def leave_jobs_waiting():
    """A release, a bulk decision, an upload and a deletion that no worker has begun."""
    from goldstandard.bulk import steps
    from goldstandard.releases import freeze

    kim = create("waiting")
    answers = [
        row | {"annotator": name, "label": (wrong if name == "b" and n < 3 else topic)(n)}
        for n, row in enumerate(texts(range(9)))
        for name in "abc"
    ]
    load(kim, "answers.csv", answers)
    with patch.object(steps, "MAX_ANSWERS_AT_ONCE", 0), patch.object(freeze, "MAX_AT_ONCE", 0):
        kim("post", "batches/", {"method": "majority"})
        kim("post", "releases/", {"name": "Waiting"})
    file = SimpleUploadedFile("late.csv", b"item,text,annotator,label\n99,Late rain.,a,Weather\n")
    kim("post", "loads/", {"files": [file]}, format="multipart")
    doomed = create("doomed")
    load(doomed, "texts.csv", texts(range(3)))
    doomed("delete", "?name=doomed")


def main():
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings")
    django.setup()
    from django.conf import settings

    run("migrate")
    run("createcachetable")
    make_study()
    leave_jobs_waiting()
    run("export", "study", "--what", "archive", "--output", HERE / "archive.intercoder")
    run("backup", HERE / "backup.intercoder")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy"
        with closing(sqlite3.connect(settings.DATABASES["default"]["NAME"])) as database:
            database.execute("VACUUM INTO ?", [str(copy)])
        (HERE / "intercoder.sqlite3.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    (HERE / "expected.json.gz").write_bytes(gzip.compress(json.dumps(observe()).encode(), mtime=0))


if __name__ == "__main__":
    main()
