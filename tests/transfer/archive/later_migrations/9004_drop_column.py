from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "9003_move_rows")]
    operations = [
        migrations.RemoveField("member", "documents_read"),
        # These alter a table that the last migration has just filled.
        migrations.AddField("document", "passing", models.IntegerField(null=True)),
        migrations.RemoveField("document", "passing"),
    ]
