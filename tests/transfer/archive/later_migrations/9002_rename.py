from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotation", "9001_earlier")]
    operations = [
        migrations.RenameField("item", "wording", "text"),
        migrations.RenameModel("logline", "auditentry"),
    ]
