"""What the demo lacks for every page to have something on it. All the people are simulated."""

import csv
import io
import random
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.accounts.users import account_named
from annotation.answers.saves import save_answer
from annotation.answers.values import key_to_json
from annotation.items.additions import NewItem
from annotation.jobs.runner import catch_up
from annotation.web.access import member_for
from annotation.work.hands import next_items
from goldstandard.decisions.outcomes import decide
from intercoder.demo.setup import read_yaml
from tests.annotation.crowd.people import Person, make_crowd
from tests.classifier.llm.stand_in import completion
from tests.factories import api_client, make_member, make_project
from tests.needs import ROOT

ARTICLES = read_yaml("articles.yaml")
PATTERNS = {
    "Quotation": r'"[^"]+"',
    "Speaker": r"(?<=said )[A-Z]\w+(?: [A-Z]\w+)+",
    "Quantity": r"\b(?:two|three|four|five|six|ten|half|twenty|forty)\b \w+",
}
QUOTATIONS = {"name": "evidence", "prompt": "Who says what?", "kind": "passages"}
CONSENT = (
    "We study how news about companies is read. You label **3 headlines**, in about two minutes."
    "\n\nWe store your answers and how long they took. You can stop at any time."
)


def member(name, slug):
    return member_for(account_named(name), slug, "annotator")


def post(admin, path, data, **options):
    reply = api_client(admin).post(
        f"/api/v1/projects/{admin.project.slug}/{path}/", data, **options
    )
    assert reply.status_code < 300, reply.content
    return reply.data


def make_quotations():
    """Two people mark the paragraphs of the demo's articles, and now and then differ."""
    items = [
        NewItem(f"{number}.{place}", text, document=article["title"])
        for number, article in enumerate(ARTICLES[:12])
        for place, text in enumerate(article["text"].strip().split("\n\n"))
        if re.search(PATTERNS["Quotation"], text)
    ]
    codebook = {"name": "Quotations", "questions": [QUOTATIONS | {"labels": [*PATTERNS]}]}
    project = make_project("quotations", name="Who is quoted", codebook=codebook, items=items)
    admin, draw = make_member(project, "admin", "admin"), random.Random(1)
    for person in [make_member(project, name) for name in ("annotator", "simulated-1")]:
        for _ in range(len(items) - 4):
            item = next_items(person)[0]["item"]
            save_answer(person, item_id=item["id"], answers=_marks(item["text"], draw), seconds=40)
    for item in project.items.filter(state="disputed").order_by("id")[:5]:
        decide(admin, item_id=item.pk, answers=_marks(item.text, draw))


def _marks(text, draw):
    passages = [
        {"start": found.start() + 4 * (draw.random() < 0.1), "end": found.end(), "label": label}
        for label, pattern in PATTERNS.items()
        for found in re.finditer(pattern, text)
        if draw.random() < 0.9
    ]
    return {"evidence": passages}


def run_language_model(server, slug):
    """A stand-in that is mostly right runs one prompt on all parts, and a second on the first."""
    with (ROOT / "intercoder" / "demo" / f"{slug}.csv").open(encoding="utf-8") as file:
        labels = {row["text"]: row["label"] for row in csv.DictReader(file)}
    project, draw = member("admin", slug).project, random.Random(1)
    question = project.codebook.question()
    golds = project.items.filter(golds__value__isnull=False)
    for text, key in golds.values_list("text", "golds__value__key"):
        labels.setdefault(text, key_to_json(question, key)[0])

    def respond(call):
        guess = draw.choice(question.labels).name
        label = labels.get(call.text, guess) if draw.random() < 0.85 else guess
        return completion({"reason": f"It is mainly about {label.lower()}.", "label": label})

    server.respond = respond
    for model, part in (("large", "tuning"), ("small", "tuning"), ("small", "all")):
        quiet = {"stdout": io.StringIO(), "stderr": io.StringIO()}
        call_command("llm", slug, "Simulated LLM", "--model", model, "--on", part, **quiet)


def add_class(admin):
    """Give a class with three students, and one of them who is still at work."""
    crowd = make_crowd(admin, "class", name="Methods seminar", consent=CONSENT, quota=3)
    answers = {"topic": ["Finance"], "tone": ["Good"]}
    for name, count in (("Simulated Ines", 3), ("Simulated Tom", 2), ("Simulated Mei", 1)):
        worker = Person().join(crowd, name).worker.member
        for _ in range(count):
            save_answer(worker, item_id=next_items(worker)[0]["item"]["id"], answers=answers)
    return crowd


def preview_load(admin, name, content):
    file = SimpleUploadedFile(name, content.encode())
    load = post(admin, "loads", {"files": [file], "preview": True}, format="multipart")
    catch_up(admin.project.jobs.filter(kind__startswith="load"))
    return load["id"]
