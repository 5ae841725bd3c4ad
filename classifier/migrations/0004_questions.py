from django.db import migrations, models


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
    ]
