"""Predictions gain a reason, and an outside model can be a language model that is called."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("classifier", "0004_questions")]

    operations = [
        migrations.AddField("prediction", "reason", models.TextField(db_default="")),
        migrations.AddField(
            "predictor", "is_language_model", models.BooleanField(db_default=False, default=False)
        ),
    ]
