"""Moves answers and gold into tables of their own, with a row for each question.

All that is stored so far belongs to question 1.
"""

import hashlib

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

STATES = ("open", "disputed", "excluded", "agreed", "single", "principal", "decided", "imported")


def copy_rows(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    as_json = ""
    if editor.connection.vendor == "postgresql":
        # It alters no table whose checks of foreign keys still wait for the commit.
        editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        as_json = "::jsonb"
    with editor.connection.cursor() as cursor:
        cursor.execute('SELECT id, "key" FROM annotation_value')
        digests = [(digest(key), id) for id, key in cursor.fetchall()]
        cursor.executemany("UPDATE annotation_value SET digest = %s WHERE id = %s", digests)
    editor.execute(
        "INSERT INTO annotation_answer (assignment_id, value_id, measured_id, suggested_id, version, changed_at) "
        "SELECT id, label_set_id, measured_id, suggested_id, CASE WHEN label_set_id IS NOT NULL THEN version END, "
        "CASE WHEN label_set_id IS NOT NULL THEN COALESCE(changed_at, answered_at) END FROM annotation_assignment "
        "WHERE COALESCE(label_set_id, measured_id, suggested_id) IS NOT NULL ORDER BY id"
    )
    editor.execute(
        "INSERT INTO annotation_gold (project_id, item_id, state, value_id, doubted, severity, decided_at) "
        "SELECT project_id, id, state, gold_id, doubted, severity, decided_at FROM annotation_item "
        "WHERE state <> 'open' ORDER BY id"
    )
    editor.execute(
        """UPDATE annotation_revision SET answers = (SELECT '{"1": "' || v."key" || '"}' FROM annotation_value v """
        f"WHERE v.id = label_set_id){as_json} WHERE label_set_id IS NOT NULL"
    )
    editor.execute(
        "INSERT INTO annotation_suggestion (item_id, value_id, partial, confidence, source, examples) "
        "SELECT item_id, label_set_id, partial, confidence, source, examples FROM annotation_oldsuggestion"
    )


def digest(key: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"1:{key}".encode(), digest_size=8).digest(), signed=True)


def id_column() -> tuple[str, "models.Field[int, int]"]:
    return "id", models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


def question() -> "models.Field[int, int]":
    return models.PositiveIntegerField(db_default=1, default=1)


def value() -> "models.ForeignKey[models.Model | None]":
    return models.ForeignKey(
        "annotation.value", models.DO_NOTHING, db_index=False, null=True, related_name="+"
    )


def owner(model: str, name: str) -> "models.ForeignKey[models.Model]":
    return models.ForeignKey(
        f"annotation.{model}", models.CASCADE, db_index=False, related_name=name
    )


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_seen_texts"),
        # These know values by their earlier name.
        ("classifier", "0003_check_stored_versions"),
        ("goldstandard", "0001_initial"),
    ]

    operations = [
        migrations.RenameModel("LabelSet", "Value"),
        migrations.RemoveConstraint("value", "one_label_set"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("value", "project", owner("project", "values")),
                migrations.AlterField(
                    "value",
                    "key",
                    models.TextField(help_text="As `annotation.codebook.values.to_key` writes it."),
                ),
            ]
        ),
        migrations.AddField("value", "question", question()),
        migrations.AddField(
            "value",
            "digest",
            models.BigIntegerField(db_default=0, help_text="Of the question and the key."),
        ),
        migrations.AddField("revision", "answers", models.JSONField(null=True)),
        migrations.RenameModel("Suggestion", "OldSuggestion"),
        migrations.CreateModel(
            "Suggestion",
            [
                id_column(),
                ("item", owner("item", "suggestions")),
                ("question", question()),
                ("value", value()),
                ("partial", models.JSONField(null=True)),
                ("confidence", models.FloatField(null=True)),
                ("source", models.CharField(max_length=200)),
                (
                    "examples",
                    models.JSONField(default=list, help_text="Ids of the gold items behind it."),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("item", "question"), name="one_suggestion")
                ]
            },
        ),
        migrations.CreateModel(
            "Answer",
            [
                id_column(),
                ("assignment", owner("assignment", "answers")),
                ("question", question()),
                ("value", value()),
                ("measured", value()),
                ("suggested", value()),
                (
                    "version",
                    models.PositiveIntegerField(help_text="Of the first answer.", null=True),
                ),
                ("changed_at", models.DateTimeField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("assignment", "question"), name="one_answer")
                ]
            },
        ),
        migrations.CreateModel(
            "Gold",
            [
                id_column(),
                ("project", owner("project", "golds")),
                ("item", owner("item", "golds")),
                ("question", question()),
                (
                    "state",
                    models.CharField(
                        choices=[(state, state.title()) for state in STATES], max_length=10
                    ),
                ),
                ("value", value()),
                ("doubted", models.BooleanField(db_default=False)),
                (
                    "severity",
                    models.FloatField(
                        db_default=0, help_text="The mean distance between two answers."
                    ),
                ),
                (
                    "decided_at",
                    models.DateTimeField(help_text="When it was set by hand.", null=True),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("item", "question"), name="one_gold")
                ],
                "indexes": [
                    models.Index(
                        fields=["project", "question", "state", "item"], name="gold_by_state"
                    )
                ],
            },
        ),
        migrations.RunPython(copy_rows, migrations.RunPython.noop),
        migrations.AddConstraint(
            "value", models.UniqueConstraint(fields=("project", "digest"), name="one_value")
        ),
        migrations.AddIndex(
            "value", models.Index(fields=["project", "question"], name="values_by_question")
        ),
        migrations.DeleteModel("OldSuggestion"),
        migrations.RemoveIndex("item", "gold"),
        migrations.RemoveField("item", "gold"),
        migrations.RemoveField("item", "decided_at"),
        migrations.RemoveField("assignment", "label_set"),
        migrations.RemoveField("assignment", "measured"),
        migrations.RemoveField("assignment", "suggested"),
        migrations.RemoveField("revision", "label_set"),
        migrations.AddField("assignment", "asked", models.JSONField(null=True)),
        migrations.AddField("assignment", "due", models.JSONField(null=True)),
        migrations.AddField("assignment", "follow_up_skipped_at", models.DateTimeField(null=True)),
        migrations.AddField(
            "assignment",
            "flag_given_at",
            models.DateTimeField(null=True, help_text="When it was set or taken back."),
        ),
        migrations.AddIndex(
            "assignment",
            models.Index(
                fields=["member", "id"], condition=models.Q(due__isnull=False), name="due"
            ),
        ),
        migrations.AddField("item", "ask", models.JSONField(null=True)),
        migrations.AddField(
            "project",
            "shown_metadata",
            models.JSONField(help_text="The names that annotators see.", null=True),
        ),
    ]
