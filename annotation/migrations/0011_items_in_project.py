import django.db.models.deletion
from django.db import migrations, models

OLD_INDEX = "annotation_item_project_id_2466b61c"


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0010_worst_disputes"),
    ]

    operations = [
        # On SQLite, `AlterField` would copy the whole table to drop one index.
        migrations.RunSQL(
            f"DROP INDEX {OLD_INDEX}",
            f"CREATE INDEX {OLD_INDEX} ON annotation_item (project_id)",
            state_operations=[
                migrations.AlterField(
                    model_name="item",
                    name="project",
                    field=models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stored_items",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["project"], name="in_project"),
        ),
    ]
