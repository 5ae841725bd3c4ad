import django.db.models.deletion
from django.db import migrations, models
from django.db.migrations.state import StateApps


def draw_again(apps: StateApps, schema_editor: object) -> None:
    """The job raises the chance of much-copied texts, spreads blind work and covers copies."""
    jobs = apps.get_model("annotation", "Job").objects
    for id in apps.get_model("annotation", "Project").objects.values_list("id", flat=True):
        job, _ = jobs.get_or_create(
            kind="redraw", project_id=id, defaults={"name": f"redraw:{id}:"}
        )
        jobs.filter(pk=job.pk).update(wanted=models.F("wanted") + 1)


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_job_arguments"),
    ]

    operations = [
        migrations.CreateModel(
            name="SeenText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.BigIntegerField()),
                ("target", models.TextField(db_default="")),
            ],
        ),
        migrations.RemoveIndex(
            model_name="item",
            name="by_fingerprint",
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["project", "fingerprint", "blind"], name="by_fingerprint"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("public", True)),
                fields=["project", "fingerprint", "target"],
                name="public_texts",
            ),
        ),
        migrations.AddField(
            model_name="seentext",
            name="member",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="seen_texts",
                to="annotation.member",
            ),
        ),
        migrations.AddConstraint(
            model_name="seentext",
            constraint=models.UniqueConstraint(
                fields=("member", "fingerprint", "target"), name="one_seen_text"
            ),
        ),
        migrations.RunPython(draw_again, migrations.RunPython.noop),
    ]
