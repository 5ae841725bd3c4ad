"""A project can serve its blind sample first, and a member has the time of their setting aside."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0008_language"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="blind_first",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="member",
            name="recounted_at",
            field=models.DateTimeField(help_text="When `set_aside` last changed.", null=True),
        ),
    ]
