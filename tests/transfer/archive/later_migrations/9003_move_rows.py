from django.db import migrations


def move(apps, schema_editor):
    """It names no database, as a real migration may not."""
    for member in apps.get_model("annotation", "Member").objects.exclude(documents_read=None):
        for name in member.documents_read:
            member.assigned_documents.create(project=member.project, name=name)


class Migration(migrations.Migration):
    dependencies = [("annotation", "9002_rename")]
    operations = [migrations.RunPython(move)]
