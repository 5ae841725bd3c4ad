from importlib import import_module

from django.db import migrations, models

forget_reports = import_module("reliability.migrations.0002_reports_by_question").forget_reports


class Migration(migrations.Migration):
    dependencies = [("reliability", "0002_reports_by_question")]

    operations = [
        migrations.RunPython(forget_reports, migrations.RunPython.noop),
        migrations.RemoveField(model_name="report", name="body"),
        migrations.AddField(model_name="report", name="tables", field=models.TextField(default="")),
        *(
            migrations.AddField(
                model_name="report", name=name, field=models.BinaryField(default=b"")
            )
            for name in ("body", "pairs")
        ),
        migrations.RunPython(migrations.RunPython.noop, forget_reports),
    ]
