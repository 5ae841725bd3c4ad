import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def name_the_question(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A round that was being sent back listed only labels, which were of the one question."""
    rounds = apps.get_model("annotation", "Round").objects.using(schema_editor.connection.alias)
    for round in rounds.filter(sending__isnull=False):
        if isinstance(round.sending, list):
            rounds.filter(pk=round.pk).update(sending={"question": 1, "labels": round.sending})


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0005_crowds"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="has_pilot",
            field=models.BooleanField(
                db_default=False, default=False, help_text="One that is open."
            ),
        ),
        migrations.AddField(
            model_name="round",
            name="annotators",
            field=models.ManyToManyField(related_name="pilots", to="annotation.member"),
        ),
        migrations.AddField(
            model_name="round",
            name="attendees",
            field=models.ManyToManyField(related_name="meetings", to="annotation.member"),
        ),
        migrations.AddField(
            model_name="round",
            name="discussed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="round",
            name="drawn_by",
            field=models.TextField(db_default="", default="", help_text="A metadata column."),
        ),
        migrations.AddField(
            model_name="round",
            name="ended_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="round",
            name="is_for_everyone",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="round",
            name="is_pilot",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="round",
            name="version",
            field=models.PositiveIntegerField(
                help_text="Of the codebook, at its start.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="kind",
            field=models.CharField(
                choices=[
                    ("work", "Work"),
                    ("tiebreak", "Tiebreak"),
                    ("training", "Training"),
                    ("check", "Check"),
                    ("repeat", "Repeat"),
                    ("pilot", "Pilot"),
                ],
                db_default="work",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="PilotItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("turn", models.PositiveIntegerField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="draws",
                        to="annotation.item",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="draws",
                        to="annotation.round",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("round", "turn"), name="one_turn")],
            },
        ),
        migrations.RunPython(name_the_question, migrations.RunPython.noop),
    ]
