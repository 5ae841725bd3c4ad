"""A model's entry, for the OpenAPI schema. docs/trusting-a-model.md says what each key means."""

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers as s

from annotation.web.api import IdField
from classifier.prevalence.shapes import PrevalenceShare as Figure
from reliability.stats.alt_test import DEFAULT_EPSILON
from reliability.trust.verdict import EPSILON_HELP, STATUS_WORDS


class TrustQuery(s.Serializer):
    epsilon = s.FloatField(default=DEFAULT_EPSILON, help_text=EPSILON_HELP)
    model = IdField(required=False, help_text="This model alone.")


class AnnotatorDuel(s.Serializer):
    items = s.IntegerField()
    advantage, p = s.FloatField(), s.FloatField()
    won = s.BooleanField()


class AltTest(s.Serializer):
    winning_rate, advantage_probability = (s.FloatField(allow_null=True) for _ in range(2))
    passes = s.BooleanField(allow_null=True, help_text="Null where the verdict is withheld.")
    reason = s.CharField(allow_null=True, help_text="Why it is withheld.")
    epsilon = s.FloatField()
    scoring = s.CharField(help_text="accuracy or rmse.")
    items, annotator_count = s.IntegerField(), s.IntegerField()
    annotators = s.DictField(child=AnnotatorDuel())
    baseline = s.DictField(allow_null=True, help_text="The test of always giving one `label`.")


class TrustVerdict(s.Serializer):
    status = s.CharField(help_text=f"One of: {', '.join(STATUS_WORDS)}.")
    text, why = s.CharField(), s.CharField()
    cautions = s.ListField(child=s.CharField())


class ModelTrust(s.Serializer):
    id = s.IntegerField(required=False)
    name, kind, basis = (s.CharField() for _ in range(3))
    items, unlabelled = s.IntegerField(), s.IntegerField()
    alpha, percent = Figure(), Figure()
    ceiling, gap = (s.DictField(child=Figure(), allow_null=True) for _ in range(2))
    alt_test = AltTest()
    labels = s.ListField(child=s.DictField())
    stability, language_model = (s.DictField(allow_null=True) for _ in range(2))
    revised_in = s.IntegerField(
        allow_null=True, help_text="The codebook version before which answers are left out."
    )
    verdict = TrustVerdict()
    methods, appendix = (s.CharField(allow_blank=True) for _ in range(2))


class QuestionTrust(s.Serializer):
    models = s.DictField(child=ModelTrust(), help_text="By name.")


class Trust(QuestionTrust):
    updating = s.BooleanField(help_text="Newer figures are on their way: ask again.")


class TrustByQuestion(s.Serializer):
    updating = s.BooleanField()
    questions = s.DictField(child=QuestionTrust())


ANY_TRUST = PolymorphicProxySerializer("AnyTrust", [Trust, TrustByQuestion], None)
