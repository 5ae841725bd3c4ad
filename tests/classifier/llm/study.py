"""A small project about the weather, and the `llm` command run on it."""

import csv
import io

from django.core.management import call_command

from tests.factories import answer, make_member, make_project
from tests.study import exported

KEY = "sk-a-secret-of-the-installation"
WEATHER = {
    "name": "Weather",
    "guidelines": "Go by what falls from the sky.",
    "labels": [
        {"name": "Rain", "definition": "Water falls.", "examples": ["It pours"]},
        {"name": "Sun"},
    ],
}


def weather_texts(count):
    return [f"On day {n} of the year we had {'sun' if n % 2 else 'rain'}." for n in range(count)]


def make_weather(items=6, *, coded=0, codebook=WEATHER):
    """One simulated annotator has labelled the first `coded` items, which makes gold."""
    texts = weather_texts(items) if isinstance(items, int) else items
    project = make_project(codebook=codebook, items=texts, per_item=1, blind_share=0)
    if coded:
        ann = make_member(project, "ann")
        for item in project.items.order_by("id")[:coded]:
            answer(ann, item, "Rain" if "rain" in item.text else "Sun")
    project.refresh_from_db()
    return project


def llm(*arguments, name="gpt", on="all"):
    """Run the command, and return all that it printed."""
    out = io.StringIO()
    model = () if "--model" in arguments else ("--model", "small")
    call_command("llm", "study", name, *model, "--on", on, *arguments, stdout=out, stderr=out)
    return out.getvalue()


def predictions(project, name="gpt"):
    """Return the rows of the model's export, by item."""
    table = exported(project, "predictions", model=name).decode("utf-8-sig")
    return {row["item"]: row for row in csv.DictReader(io.StringIO(table))}
