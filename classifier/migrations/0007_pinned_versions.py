"""A version can be pinned, so that it is kept."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("classifier", "0006_language_models"),
    ]

    operations = [
        migrations.AddField(
            model_name="predictor",
            name="pinned",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
