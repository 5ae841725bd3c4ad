"""A project gains the language of its texts."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0007_model_labels"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="language",
            field=models.CharField(blank=True, db_default="", default="", max_length=3),
        ),
    ]
