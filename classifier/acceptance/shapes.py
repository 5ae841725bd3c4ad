"""What the calls about accepted labels take and give."""

from typing import Any

from rest_framework import serializers

from annotation.web.api import IdField
from classifier.acceptance.curves import OF_ACCEPTED, OF_CORPUS
from classifier.models import Acceptance


def share(help_text: str, **options: Any) -> serializers.FloatField:
    return serializers.FloatField(min_value=0, max_value=1, help_text=help_text, **options)


class CurveQuery(serializers.Serializer):
    model = IdField(required=False, help_text="By default the source of suggestions.")
    imported = serializers.BooleanField(
        default=False, help_text="Items with imported answers are a random sample: use them too."
    )


class NewAcceptance(CurveQuery):
    max_error = share("Accept as many labels as this bound allows.", default=None)
    of = serializers.ChoiceField(
        [OF_ACCEPTED, OF_CORPUS], default=OF_ACCEPTED, help_text="What `max_error` is a share of."
    )
    threshold = share("Accept from the curve's lowest threshold at or above this.", default=None)
    replaces = serializers.IntegerField(
        default=0, min_value=0, help_text="The id of the question's acceptance, if it has one."
    )

    def validate(self, sent: dict[str, Any]) -> dict[str, Any]:
        if sent["max_error"] is None and sent["threshold"] is None:
            raise serializers.ValidationError({"max_error": "Give this, or a threshold."})
        return sent


class AcceptedCut(serializers.Serializer):
    threshold = serializers.FloatField(help_text="The least confidence that is accepted.")
    calibrated = share("How often the least sure of the accepted labels are right.")
    accepted = serializers.IntegerField()
    checked = serializers.IntegerField(help_text="Checked items at or above the threshold.")
    error = share("The share of accepted labels that is expected to be wrong.")
    bound = share("The most that it may be. A curve's bounds hold together at 95%.")


class CurveCut(AcceptedCut):
    left = serializers.IntegerField(help_text="Items that people would still have to answer.")
    corpus_error = share("`error`, as a share of `items`.")
    corpus_bound = share("`bound`, as a share of `items`.")


class AcceptanceCurve(serializers.Serializer):
    model = IdField()
    name = serializers.CharField()
    agreement_with = serializers.CharField(
        allow_null=True, help_text="The version whose agreement stands in for a confidence."
    )
    items = serializers.IntegerField(help_text="Those that are asked the question.")
    open = serializers.IntegerField(help_text="Those that are open or model-labelled.")
    checked = serializers.IntegerField()
    people_differ = share("How often two answers to a checked item differ.", allow_null=True)
    unreached = serializers.IntegerField(help_text="Left out, as their load has no checked item.")
    reason = serializers.CharField(allow_null=True, help_text="Why there are no `cuts`.")
    cuts = CurveCut(many=True)
    updating = serializers.BooleanField(help_text="Whether a newer curve is on its way.")


class StandingAcceptance(serializers.Serializer):
    id = IdField()
    status = serializers.ChoiceField(Acceptance.Status.values)
    model = serializers.CharField(allow_blank=True)
    author = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    imported = serializers.BooleanField()
    cut = AcceptedCut(allow_null=True)


class ModelLabelled(serializers.Serializer):
    model_labelled = serializers.IntegerField(
        help_text="The items on which a model's label stands."
    )
    acceptance = StandingAcceptance(allow_null=True)
