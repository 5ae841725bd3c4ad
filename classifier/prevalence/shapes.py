"""What the call about prevalence takes and gives."""

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers

from annotation.web.api import IdField


class PrevalenceQuery(serializers.Serializer):
    by = serializers.CharField(
        max_length=300,
        default="",
        help_text="document, target, year, month, day or metadata.COLUMN.",
    )
    level = serializers.CharField(
        max_length=30,
        default="",
        help_text="Of a tree: label, category, factor_valence, factor or valence.",
    )
    model = IdField(required=False, help_text="In place of the one in use.")
    against = serializers.CharField(
        required=False, allow_blank=True, help_text="A group, to give the others' differences from."
    )
    offset = serializers.IntegerField(min_value=0, max_value=10**6, default=0)
    limit = serializers.IntegerField(min_value=1, max_value=200, default=100)


class PrevalenceShare(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    reason = serializers.CharField(allow_null=True)


class LabelPrevalence(serializers.Serializer):
    name = serializers.CharField()
    raw_count = serializers.IntegerField(allow_null=True)
    raw_share = serializers.FloatField(allow_null=True)
    share = PrevalenceShare()
    difference = PrevalenceShare(
        required=False, allow_null=True, help_text="The share less that of the group `against`."
    )


class GroupPrevalence(serializers.Serializer):
    name = serializers.CharField(allow_blank=True)
    items = serializers.IntegerField()
    checked = serializers.IntegerField()
    reason = serializers.CharField(allow_null=True)
    labels = LabelPrevalence(many=True)


class QuestionPrevalence(serializers.Serializer):
    model = serializers.CharField(allow_null=True)
    share_of = serializers.CharField(
        required=False, help_text="What the shares are of, unless it is all items."
    )
    count = serializers.IntegerField(help_text="How many groups there are.")
    items_left_out = serializers.IntegerField(help_text="Those of the smallest groups, if many.")
    groups = GroupPrevalence(many=True)


class Prevalence(QuestionPrevalence):
    updating = serializers.BooleanField(help_text="Newer figures are on their way: ask again.")


class PrevalenceByQuestion(serializers.Serializer):
    updating = serializers.BooleanField()
    questions = serializers.DictField(child=QuestionPrevalence())


ANY_PREVALENCE = PolymorphicProxySerializer(
    "AnyPrevalence", [Prevalence, PrevalenceByQuestion], None
)
