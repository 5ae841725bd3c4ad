"""Lets decisions, doubts and releases hold several questions.

All that is stored so far belongs to question 1.
"""

import json

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

STATES = ("open", "disputed", "excluded", "agreed", "single", "principal", "decided", "imported")
MOVED_FROM_DECISIONS = ("label_set", "previous_gold", "previous_state", "previous_decided_at")
MOVED_FROM_ROWS = ("label_ids", "label", "origin", "reason", "note")


def copy_rows(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        # It alters no table whose checks of foreign keys still wait for the commit.
        editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    editor.execute(
        "INSERT INTO goldstandard_ruling (decision_id, value_id, previous_state, previous_gold_id, previous_decided_at) "
        "SELECT id, label_set_id, previous_state, previous_gold_id, previous_decided_at FROM goldstandard_decision "
        "WHERE outcome <> 'more' ORDER BY id"
    )
    # These lack the counts by question, and are worked out again when they are asked for.
    editor.execute("DELETE FROM goldstandard_change")
    editor.execute("DELETE FROM goldstandard_comparison")
    page = f"SELECT id, {', '.join(MOVED_FROM_ROWS)} FROM goldstandard_releaserow WHERE id > %s ORDER BY id LIMIT 5000"
    with editor.connection.cursor() as cursor:
        cursor.execute(page, [0])
        while rows := cursor.fetchall():
            cursor.executemany(
                "UPDATE goldstandard_releaserow SET gold = %s WHERE id = %s",
                [(json.dumps({1: gold}), id) for id, *gold in rows],
            )
            cursor.execute(page, [rows[-1][0]])


def question() -> "models.Field[int, int]":
    return models.PositiveIntegerField(db_default=1, default=1)


def value() -> "models.ForeignKey[models.Model | None]":
    return models.ForeignKey(
        "annotation.value", models.DO_NOTHING, db_index=False, null=True, related_name="+"
    )


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_answers_and_gold"), ("goldstandard", "0001_initial")]

    operations = [
        *(migrations.RenameField(model, "label_set", "value") for model in ("proposal", "suspect")),
        *(
            migrations.AddField(model, "question", question())
            for model in ("batch", "change", "precedent", "suspect")
        ),
        migrations.AddField("releaserow", "gold", models.TextField(db_default="")),
        migrations.CreateModel(
            "Ruling",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "decision",
                    models.ForeignKey(
                        "goldstandard.decision",
                        models.CASCADE,
                        db_index=False,
                        related_name="rulings",
                    ),
                ),
                ("question", question()),
                ("value", value()),
                (
                    "previous_state",
                    models.CharField(
                        choices=[(state, state.title()) for state in STATES], max_length=10
                    ),
                ),
                ("previous_gold", value()),
                ("previous_decided_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("decision", "question"), name="one_ruling")
                ]
            },
        ),
        migrations.RunPython(copy_rows, migrations.RunPython.noop),
        *(migrations.RemoveField("decision", name) for name in MOVED_FROM_DECISIONS),
        *(migrations.RemoveField("releaserow", name) for name in MOVED_FROM_ROWS),
    ]
