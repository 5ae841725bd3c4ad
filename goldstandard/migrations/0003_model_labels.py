"""A decision can replace a model's label."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("goldstandard", "0002_questions"),
    ]

    operations = [
        migrations.AlterField(
            model_name="ruling",
            name="previous_state",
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
    ]
