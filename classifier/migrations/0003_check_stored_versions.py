"""Brings stored versions under two rules: unscored ones are silent, and deleted texts are gone."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef

MIN_SCORED = 30


def check_versions(apps: Any, schema_editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model(name).objects.using(schema_editor.connection.alias)

    assisted = rows("annotation.Assignment").filter(
        item=OuterRef("item"), assisted=True, status="answered"
    )
    corrected = rows("classifier.Correction").filter(item=OuterRef("item"))
    options, suggestions = rows("classifier.ModelOptions"), rows("annotation.Suggestion")
    for version in list(rows("classifier.Predictor").filter(number__gt=0)):
        fair = version.examples.filter(~Exists(assisted), ~Exists(corrected))
        version.scored_count = fair.values("item__fingerprint").distinct().count()
        # One that did no better has kept silent by itself.
        version.beats_base_rates = version.scored_count >= MIN_SCORED
        if version.stored and version.examples.count() < version.example_count:
            version.stored, version.prediction_count = False, 0
            for held in (version.weights, version.examples, version.predictions):
                held.all().delete()
        version.save()
        in_use = options.filter(active=version)
        if not (version.stored and version.beats_base_rates):
            silent = in_use.filter(outside_source=None).values("project")
            suggestions.filter(item__project__in=silent).delete()
        if not version.stored:
            in_use.update(active=None)
            options.filter(previous=version).update(previous=None)
    # A cache, whose old keys did not tell whose text a vector was made from.
    rows("classifier.Vector").delete()


class Migration(migrations.Migration):
    dependencies = [("classifier", "0002_scored_versions")]

    operations = [migrations.RunPython(check_versions, migrations.RunPython.noop)]
