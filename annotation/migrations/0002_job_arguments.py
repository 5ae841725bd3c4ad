from django.db import migrations, models
from django.db.migrations.state import StateApps

# The kinds whose `part` was an id, and the argument that it becomes.
IDS = {
    "bulk": "batch_id",
    "comparison": "comparison_id",
    "delete": "project_id",
    "filtered_report": "report_id",
    "load": "upload_id",
    "release": "release_id",
}


def arguments_of(kind: str, part: int) -> dict[str, int]:
    if kind in IDS:
        return {IDS[kind]: part}
    if kind == "settle":
        return {"afresh": bool(part)}
    if kind == "train" and part:
        return {"asked": True}
    if kind == "label" and part >= 0:
        return {"block": part}
    return {}


def name_the_parts(apps: StateApps, schema_editor: object) -> None:
    for job in apps.get_model("annotation", "Job").objects.all():
        job.arguments = arguments_of(job.kind, job.part)
        named = ",".join(f"{name}={value}" for name, value in job.arguments.items())
        job.name = f"{job.kind}:{job.project_id}:{named}"
        job.save(update_fields=["arguments", "name"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        migrations.AddField("job", "arguments", models.JSONField(db_default={})),
        migrations.RunPython(name_the_parts, migrations.RunPython.noop),
        migrations.RemoveField("job", "part"),
    ]
