from importlib import import_module

from django.db import migrations, models

forget_reports = import_module("reliability.migrations.0002_reports_by_question").forget_reports


class Migration(migrations.Migration):
    dependencies = [("reliability", "0002_reports_by_question")]

    operations = [
        migrations.RunPython(forget_reports, migrations.RunPython.noop),
        migrations.RemoveField(model_name="report", name="body"),
        migrations.AddField(model_name="report", name="tables", field=models.TextField(default="")),
        migrations.CreateModel(
            name="ReportPiece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.CharField(max_length=8)),
                ("data", models.BinaryField()),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=models.CASCADE, related_name="pieces", to="reliability.report"
                    ),
                ),
            ],
        ),
    ]
