"""Records what a load replaced by question. All that is stored so far belongs to question 1."""

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def record_by_question(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    records = apps.get_model("transfer", "Overwritten").objects.using(editor.connection.alias)
    for id in list(records.values_list("id", flat=True)):
        record = records.get(id=id)
        for item in record.items:
            gold = [1, item.pop("state"), item.pop("gold_id"), item.pop("decided_at")]
            item["golds"] = [] if gold[1] == "open" else [gold]
        for one in record.assignments:
            value, measured = one.pop("label_set_id"), one.pop("measured_id")
            changed_at = one["changed_at"] or one["answered_at"]
            one["answers"] = [[1, value, measured, one["version"], changed_at]] if value else []
        record.save(update_fields=["items", "assignments"])


class Migration(migrations.Migration):
    dependencies = [("transfer", "0001_initial")]

    operations = [
        migrations.AddField("overwritten", "metadata", models.JSONField(null=True)),
        migrations.RunPython(record_by_question, migrations.RunPython.noop),
    ]
