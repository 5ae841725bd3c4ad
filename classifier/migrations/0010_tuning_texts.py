from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0011_items_in_project"),
        ("classifier", "0009_corpus_figures"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="splittext",
            index=models.Index(
                condition=models.Q(("sealed", False)),
                fields=["project", "fingerprint"],
                name="tuning_texts",
            ),
        ),
    ]
