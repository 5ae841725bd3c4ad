"""Projects with simulated annotators and a simulated model, for verdicts and corrected labels."""

import io

import pandas as pd
from django.core.management import call_command

from annotation.items.additions import NewItem
from classifier.llm import split
from classifier.models import Prompt
from classifier.raters import outside
from tests.classifier.corpus import TOPICS, topic_of, topic_project
from transfer.exporting.exports import Choice, Export


def party_project(items=300, *, per_document=0, **options):
    rows = [
        NewItem(
            str(n),
            f"Remark number {n}.",
            document=f"Debate {n // per_document}" if per_document else "",
            metadata={"party": "Left" if n % 4 else "Right"},
        )
        for n in range(items)
    ]
    return topic_project(rows, gold=0, **options)


def eager(item):
    """Right, but for giving Sport to every fifth item."""
    return "Sport" if int(item.key) % 5 == 0 else topic_of(item)


def wrong(item):
    return TOPICS[(int(item.key) + 1) % 3]


def predict(project, name="m", label=eager, items=None):
    """Store a model's labels. It fails where `label` gives None."""
    question = project.codebook.question()
    given = ((item.pk, label(item)) for item in (project.items if items is None else items))
    rows = [
        (id, question.answer([one]) if isinstance(one, str) else one, None)
        for id, one in given
        if one
    ]
    return outside.store_predictions(project, question, name, rows)


def as_language_model(project, model):
    """Give the model a prompt and split the coded items. Return the ids of the tuning part."""
    model.is_language_model = True
    model.save(update_fields=["is_language_model"])
    prompt = Prompt.objects.create(
        project=project,
        name=model.name,
        number=1,
        model="smol",
        nearest=0,
        temperature=0,
        max_tokens=200,
        codebook_version=1,
        text="Label the <topic>.",
        schema="{}",
    )
    prompt.predictors.add(model)
    split.deal(project)
    return set(project.items.filter(split.in_tuning(project)).values_list("id", flat=True))


def exported(project, label="Sport", **options):
    export = Export(project, Choice("corrected", label=label, **options), by=None)
    return pd.read_csv(io.BytesIO(b"".join(export.start())))


def printed(*arguments):
    out = io.StringIO()
    call_command(*arguments, stdout=out)
    return out.getvalue()
