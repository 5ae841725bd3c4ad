"""A model's labels can stand in for answers, which gives items another state."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0006_pilots"),
    ]

    operations = [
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
                    ("aside", "Aside"),
                    ("aside_tie", "Aside Tiebreak"),
                ],
                db_default="work",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="gold",
            name="state",
            field=models.CharField(
                choices=[
                    ("open", "Open"),
                    ("disputed", "Disputed"),
                    ("excluded", "Excluded"),
                    ("model", "Model-labelled"),
                    ("agreed", "Agreed"),
                    ("single", "Single"),
                    ("principal", "Principal"),
                    ("decided", "Decided"),
                    ("imported", "Imported"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="item",
            name="state",
            field=models.CharField(
                choices=[
                    ("open", "Open"),
                    ("disputed", "Disputed"),
                    ("excluded", "Excluded"),
                    ("model", "Model-labelled"),
                    ("agreed", "Agreed"),
                    ("single", "Single"),
                    ("principal", "Principal"),
                    ("decided", "Decided"),
                    ("imported", "Imported"),
                ],
                db_default="open",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="ModelLabel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.PositiveIntegerField(db_default=1, default=1)),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="model_labels",
                        to="annotation.item",
                    ),
                ),
                (
                    "load",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.load",
                    ),
                ),
                (
                    "value",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="annotation.value",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("item", "question"), name="one_model_label")
                ],
            },
        ),
    ]
