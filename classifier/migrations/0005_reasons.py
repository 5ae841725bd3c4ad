"""Predictions gain a reason, a language model can be called, and labels can be accepted."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("classifier", "0004_questions")]

    operations = [
        migrations.AddField("prediction", "reason", models.TextField(db_default="")),
        migrations.AddField(
            "predictor", "is_language_model", models.BooleanField(db_default=False, default=False)
        ),
        migrations.CreateModel(
            name="Acceptance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.PositiveIntegerField(db_default=1, default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("accepting", "Accepting"),
                            ("accepted", "Accepted"),
                            ("undoing", "Undoing"),
                        ],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("cut", models.JSONField(null=True)),
                (
                    "on_imported",
                    models.BooleanField(
                        default=False, help_text="The sample had imported answers."
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "predictor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="classifier.predictor",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="acceptances",
                        to="annotation.project",
                    ),
                ),
                (
                    "second_opinion",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="classifier.predictor",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "question"), name="one_acceptance")
                ],
            },
        ),
    ]
