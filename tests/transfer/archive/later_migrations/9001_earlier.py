from django.db import migrations, models

from tests.transfer.archive.later_migrations import LAST_REAL


class Migration(migrations.Migration):
    dependencies = [("annotation", LAST_REAL)]
    operations = [
        migrations.RenameField("item", "text", "wording"),
        migrations.RenameModel("auditentry", "logline"),
        migrations.AddField("member", "documents_read", models.JSONField(null=True)),
    ]
