from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_answers_and_gold"), ("goldstandard", "0001_initial")]

    operations = [
        migrations.RenameField(model, "label_set", "value")
        for model in ("decision", "proposal", "suspect")
    ]
