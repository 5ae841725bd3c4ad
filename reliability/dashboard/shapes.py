"""The report's shape, for the OpenAPI schema. docs/dashboard.md says what each key means."""

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers as s

from annotation.codebook import SCALES
from reliability.report.verdict import STATUS_WORDS
from reliability.report.words import ITEMS_OF_BASIS
from reliability.trust.shapes import ModelTrust


class Coefficient(s.Serializer):
    value = s.FloatField(allow_null=True)
    low = s.FloatField(allow_null=True, help_text="The lower end of the 95% interval.")
    high = s.FloatField(allow_null=True)
    reason = s.CharField(allow_null=True, help_text="Why the value or the interval is missing.")


class PassageF1(s.Serializer):
    f1_exact = Coefficient(required=False, help_text="Of passages with the same label and ends.")
    f1_overlap = Coefficient(required=False, help_text="Of passages of one label that overlap.")


class LabelAgreement(PassageF1):
    count = s.IntegerField(help_text="Of answers, or of passages.")
    share = s.FloatField(help_text="Of answers; for passages, of the characters that were read.")
    alpha, pi, ac1, percent = (Coefficient() for _ in range(4))


class PairAgreement(PassageF1):
    a, b = s.CharField(), s.CharField()
    items = s.IntegerField()
    percent, kappa, alpha = (Coefficient() for _ in range(3))


class BriefAgreement(PassageF1):
    items, annotators, answers, paired_items = (s.IntegerField() for _ in range(4))
    alpha, percent = Coefficient(), Coefficient()
    pooled = s.BooleanField(required=False, help_text="For passages: `alpha` is the pooled uα.")


class LevelAgreement(BriefAgreement):
    alpha_nominal, pi, macro_pi, kappa, kappa_weighted, ac1, ac2 = (Coefficient() for _ in range(7))
    labels = s.DictField(child=LabelAgreement())
    labels_averaged = s.IntegerField()
    pairs = PairAgreement(many=True, required=False)


class PassageDisagreement(s.Serializer):
    alike, missed, ends = (s.FloatField() for _ in range(3))
    label = s.FloatField()  # type: ignore[assignment]
    mostly = s.CharField(allow_null=True, help_text="One of: where, label, both.")


class FullAgreement(LevelAgreement):
    alpha_pooled, alpha_any_label = (Coefficient(required=False) for _ in range(2))
    passages, nothing_marked, annotators_paired = (s.IntegerField(required=False) for _ in range(3))
    disagreement = PassageDisagreement(
        required=False, allow_null=True, help_text="Shares of what either of two people marked."
    )
    levels = s.DictField(child=LevelAgreement())
    disagreement_types = s.DictField(child=s.IntegerField(), allow_null=True)


class ReliabilityVerdict(s.Serializer):
    status = s.CharField(help_text=f"One of: {', '.join(STATUS_WORDS)}.")
    text, outlook = s.CharField(), s.CharField()
    more_items = s.IntegerField(allow_null=True)
    alpha = Coefficient()


class NumberSpread(s.Serializer):
    min, median, max, mean = (s.FloatField() for _ in range(4))
    sd, mean_difference = s.FloatField(allow_null=True), s.FloatField(allow_null=True)
    pairs = s.IntegerField(help_text="Unordered pairs of answers to one item.")
    is_whole = s.BooleanField(help_text="Whether every answer is a whole number.")
    ranges = s.ListField(child=s.DictField(), help_text="`from`, `below` and `count` of answers.")
    differences = s.ListField(child=s.DictField(), help_text="`count` of pairs over `apart`.")


class ReliabilityReport(FullAgreement):
    title = s.CharField()
    computed_at = s.DateTimeField()
    basis = s.CharField(help_text=f"One of: {', '.join(ITEMS_OF_BASIS)}.")
    question = s.CharField(required=False, help_text="Its name, in a project with several.")
    asked_if = s.CharField(required=False, allow_null=True, help_text="Its condition in words.")
    scale = s.CharField(help_text=f"One of: {', '.join(SCALES)}, passages.")
    holsti = s.FloatField(allow_null=True, help_text="Agreement, averaged over annotator pairs.")
    cannot_tell = s.IntegerField(help_text="Such answers, which are missing in all other figures.")
    numbers = NumberSpread(required=False, allow_null=True, help_text="If it takes a number.")
    verdict = ReliabilityVerdict()
    method = s.DictField()
    methods = s.CharField(allow_blank=True, help_text="A paragraph for a paper.")
    warnings = s.ListField(child=s.CharField())
    bases = s.DictField(child=BriefAgreement())
    assisted = FullAgreement(allow_null=True)
    advice, confusions, merges, by_annotator = (s.ListField(child=s.DictField()) for _ in range(4))
    version = s.IntegerField(
        allow_null=True, help_text="If set, only items first answered under this codebook count."
    )
    shortfall = s.CharField(allow_null=True, help_text="Why the answers are no fair sample yet.")
    unknown_valence = s.IntegerField(help_text="Answers that count only at levels without valence.")
    over_time, versions = BriefAgreement(many=True), BriefAgreement(many=True)
    rounds = BriefAgreement(many=True, required=False)
    progress = s.DictField(child=s.IntegerField(), allow_null=True)
    models = s.DictField(child=ModelTrust(), required=False, help_text="A file's, by name.")
    prevalence = s.DictField(child=Coefficient(), required=False)


class QuestionsReport(s.Serializer):
    title = s.CharField()
    computed_at = s.DateTimeField()
    methods = s.CharField(allow_blank=True, help_text="One paragraph for all questions.")
    questions = s.DictField(child=ReliabilityReport(), help_text="By name. Free text has none.")


ANY_REPORT = PolymorphicProxySerializer(
    "AnyReport", [ReliabilityReport, QuestionsReport], resource_type_field_name=None, many=False
)


class ReportPending(s.Serializer):
    message = s.CharField()
