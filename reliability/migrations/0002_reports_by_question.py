from typing import Any

from django.db import migrations, models


def forget_reports(apps: Any, editor: Any) -> None:
    """They lack keys that pages now read, and are computed afresh when they are asked for."""
    apps.get_model("reliability", "Report").objects.using(editor.connection.alias).delete()


class Migration(migrations.Migration):
    dependencies = [("reliability", "0001_initial")]

    operations = [
        migrations.RunPython(forget_reports, migrations.RunPython.noop),
        migrations.RemoveConstraint(model_name="report", name="one_report"),
        migrations.AddField(
            model_name="report",
            name="question",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                fields=("project", "key", "question"), name="one_report"
            ),
        ),
    ]
