"""Models, options, corrections and tasks gain a question. Those stored so far are of question 1."""

from django.db import migrations, models


def question() -> models.PositiveIntegerField:
    return models.PositiveIntegerField(db_default=1, default=1)


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0004_answers_and_gold"),
        ("classifier", "0003_check_stored_versions"),
    ]

    operations = [
        migrations.RemoveIndex("prediction", "least_sure_first"),
        migrations.RenameField("prediction", "label_set", "value"),
        migrations.RenameField("trainingexample", "label_set", "value"),
        migrations.AddIndex(
            "prediction",
            models.Index(
                fields=["predictor", "confidence", "item", "value"], name="least_sure_first"
            ),
        ),
        migrations.RemoveConstraint("predictor", "one_model_version"),
        migrations.RemoveConstraint("predictor", "one_outside_model"),
        migrations.AddField("predictor", "question", question()),
        migrations.AddConstraint(
            "predictor",
            models.UniqueConstraint(
                fields=["project", "question", "number"], name="one_model_version"
            ),
        ),
        migrations.AddConstraint(
            "predictor",
            models.UniqueConstraint(
                fields=["project", "question", "name"],
                condition=models.Q(number=None, stored=True),
                name="one_outside_model",
            ),
        ),
        migrations.AddField("modeloptions", "question", question()),
        migrations.AlterField(
            "modeloptions",
            "project",
            models.ForeignKey("annotation.project", models.CASCADE, related_name="model_options"),
        ),
        migrations.AddConstraint(
            "modeloptions",
            models.UniqueConstraint(fields=["project", "question"], name="one_model_options"),
        ),
        migrations.AddField("correction", "question", question()),
        migrations.AlterField(
            "correction",
            "item",
            models.ForeignKey("annotation.item", models.CASCADE, related_name="corrections"),
        ),
        migrations.AddConstraint(
            "correction",
            models.UniqueConstraint(fields=["item", "question"], name="one_correction"),
        ),
        migrations.AddField(
            "task",
            "question",
            models.PositiveIntegerField(null=True, default=1, help_text="None for all."),
        ),
        # A stored version may have learnt "Neutral" from gold whose valence now reads as unknown.
        migrations.RunSQL(
            "UPDATE annotation_job SET wanted = wanted + 1 WHERE kind = 'watch_models'",
            migrations.RunSQL.noop,
        ),
    ]
