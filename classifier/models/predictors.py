from collections.abc import Sequence

from django.db import models
from django.utils import timezone

from annotation.codebook import Question
from annotation.db import sql
from annotation.models import Project
from annotation.models.answers import question_field
from classifier.learn import MIN_SCORED


class Predictor(models.Model):
    """What predicts one question: a version of the project's own model, or an outside model."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="predictors")
    question = question_field()
    # None for an outside model.
    number = models.PositiveIntegerField(null=True)
    # Whether it is an outside model that the project calls itself, and not one that was loaded.
    is_language_model = models.BooleanField(db_default=False, default=False)
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    # False while it is being stored.
    ready = models.BooleanField(default=False)

    example_count = models.PositiveIntegerField(default=0)
    codebook_version = models.PositiveIntegerField(default=1)
    embedding = models.CharField(max_length=200, blank=True)
    # What a thorough version has fine-tuned. Empty for a quick one.
    encoder = models.CharField(max_length=200, blank=True, db_default="", default="")
    trained_until = models.DateField(null=True, help_text="The latest date among its examples.")
    curve = models.JSONField(default=list)
    # Scores of the same training on the earlier gold alone, on the later gold.
    forward_test = models.JSONField(null=True)
    # The different texts of held-out gold that it was scored on as it trained, and whether they
    # were enough to show it better than going by how common each label is.
    scored_count = models.PositiveIntegerField(default=0)
    beats_base_rates = models.BooleanField(default=False)
    # Why it did not replace the version in use.
    rejection = models.TextField(blank=True)
    # False once a version's weights are dropped, or an outside model is being deleted.
    stored = models.BooleanField(default=True)
    # Programs call this version by its number, so it is kept and scored however old it is.
    pinned = models.BooleanField(db_default=False, default=False)

    # Whether it is to label every item, and not just those that are served next.
    whole_corpus = models.BooleanField(default=True)
    prediction_count = models.PositiveIntegerField(default=0)
    counted_at = models.DateTimeField(null=True)
    comparison = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "question", "number"], name="one_model_version"
            ),
            models.UniqueConstraint(
                fields=["project", "question", "name"],
                condition=models.Q(number=None, stored=True),
                name="one_outside_model",
            ),
        ]

    @property
    def asked(self) -> Question:
        """The question that it predicts, as today's codebook has it."""
        return self.project.codebook.by_id[self.question]

    @property
    def is_outside(self) -> bool:
        return self.number is None

    @property
    def is_thorough(self) -> bool:
        return bool(self.encoder)

    @property
    def lacks_networks(self) -> bool:
        """Whether it is a thorough version from a backup or an archive, which hold no networks."""
        return self.is_thorough and not Predictor.objects.filter(tuning__version=self.pk).exists()

    @property
    def kind(self) -> str:
        if not self.is_outside:
            return "built-in"
        return "language model" if self.is_language_model else "loaded"

    @property
    def is_scored(self) -> bool:
        return self.scored_count >= MIN_SCORED


class ModelOptions(models.Model):
    """How a project uses the models of one question."""

    class Order(models.TextChoices):
        RANDOM = "random", "At random"
        INFORMATIVE = "informative", "Uncertain and unfamiliar items first"

    SWITCHES = ("suggest", "use_unscored", "retrain", "order")
    MODELS = ("active", "previous", "outside_source")

    project = models.ForeignKey(Project, models.CASCADE, related_name="model_options")
    question = question_field()
    active = models.ForeignKey(Predictor, models.SET_NULL, null=True, related_name="+")
    previous = models.ForeignKey(Predictor, models.SET_NULL, null=True, related_name="+")
    # An outside model whose predictions are suggested in place of the active version's.
    outside_source = models.ForeignKey(Predictor, models.SET_NULL, null=True, related_name="+")
    suggest = models.BooleanField(default=True)
    # Whether a version with too little gold to be scored may suggest, and order the items.
    use_unscored = models.BooleanField(default=False)
    retrain = models.BooleanField(default=True)
    order = models.CharField(max_length=12, choices=Order, default=Order.RANDOM)
    # Whether any item stands where a model put it.
    reordered = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "question"], name="one_model_options")
        ]

    @classmethod
    def of(cls, project: Project, question: Question) -> "ModelOptions":
        """Return the question's options. Change them under the project's lock."""
        return cls.of_each(project, [question])[0]

    @classmethod
    def of_each(
        cls, project: Project, questions: Sequence[Question] | None = None
    ) -> list["ModelOptions"]:
        """Return the options of these questions, or of all that can have a model.

        A question that has none stored starts with the switches of the first that has.
        """
        ids = [one.id for one in (project.codebook.with_labels if questions is None else questions)]
        # Jobs call this for every batch, and Django takes longer to write these than to run them.
        statement = "SELECT * FROM classifier_modeloptions WHERE project_id = %s ORDER BY question"
        stored = list(cls.objects.raw(statement, [project.pk]))
        found = {row.question: row for row in stored if row.question in ids}
        links = [(row, name) for row in found.values() for name in cls.MODELS]
        wanted = [id for row, name in links if (id := getattr(row, f"{name}_id"))]
        statement = f"SELECT * FROM classifier_predictor WHERE id IN ({sql.marks(wanted)})"
        by_id = {one.pk: one for one in Predictor.objects.raw(statement, wanted)} if wanted else {}
        for row, name in links:
            setattr(row, name, by_id.get(getattr(row, f"{name}_id")))
        linked: list[ModelOptions | Predictor] = [*found.values(), *by_id.values()]
        for one in linked:
            # They would each read the project and its codebook again.
            one.project = project
        switches = {name: getattr(first, name) for first in stored[:1] for name in cls.SWITCHES}
        return [found.get(id) or cls(project=project, question=id, **switches) for id in ids]

    @property
    def asked(self) -> Question:
        return self.project.codebook.by_id[self.question]

    @property
    def versions_in_use(self) -> list[Predictor]:
        """The active version, then the previous one for items that the active has yet to reach."""
        return [version for version in (self.active, self.previous) if version]

    @property
    def source(self) -> Predictor | None:
        """The model whose suggestions annotators get."""
        return (self.outside_source or self.active) if self.suggest else None

    @property
    def trusted_version(self) -> Predictor | None:
        """The version in use, if it may sway annotators by suggestions or the order of items."""
        return self.active if self.active and self.trusts(self.active) else None

    def trusts(self, model: Predictor) -> bool:
        """An outside model suggests only because an admin chose it."""
        unscored_allowed = self.use_unscored and not model.is_scored
        return model.is_outside or model.beats_base_rates or unscored_allowed
