from django.apps import AppConfig

from annotation.jobs.kinds import JobKind, register

KINDS = (
    JobKind(
        "watch_models",
        "See whether the model is due",
        "classifier.schedule.watch_job",
        after=("items", "answers", "gold", "codebook"),
        rest=2,
    ),
    JobKind("train", "Train a model", "classifier.schedule.train_job", heavy=True, rest=5),
    JobKind("label", "Label the corpus", "classifier.labelling.label_job", heavy=True),
    JobKind("suggest", "Replace the suggestions", "classifier.suggestions.refill_job"),
)


class ClassifierConfig(AppConfig):
    name = "classifier"

    def ready(self) -> None:
        for kind in KINDS:
            register(kind)
