from django.apps import AppConfig

from annotation.guide.registry import register_waiting
from annotation.jobs.kinds import JobKind, register

KINDS = (
    JobKind(
        "note_items",
        "Count the predictions",
        "classifier.training.jobs.items_job",
        after=("items",),
    ),
    JobKind(
        "watch_models",
        "See whether the model is due",
        "classifier.training.jobs.watch_job",
        after=("answers", "gold", "codebook"),
        rest=2,
    ),
    JobKind("train", "Train a model", "classifier.training.jobs.train_job", heavy=True, rest=5),
    JobKind(
        "fine_tune", "Train a thorough model", "classifier.thorough.run.fine_tune_job", heavy=True
    ),
    JobKind("label", "Label the corpus", "classifier.predictions.jobs.label_job", heavy=True),
    JobKind("suggest", "Replace the suggestions", "classifier.predictions.suggestions.refill_job"),
    JobKind(
        "erase_models",
        "Erase deleted texts from models",
        "classifier.training.model_erasure.erase_job",
    ),
    JobKind(
        "order",
        "Order the items",
        "classifier.predictions.item_order.order_job",
        after=("settings",),
    ),
    JobKind("compare", "Score the models", "classifier.evaluation.jobs.compare_job", rest=2),
    JobKind(
        "precedents",
        "Find precedents",
        "classifier.predictions.hints.precedents_job",
        heavy=True,
        rest=30,
    ),
    JobKind(
        "forward_test",
        "Test on later items",
        "classifier.evaluation.forward_test.forward_job",
        heavy=True,
    ),
    JobKind("texts", "Predict for new texts", "classifier.tasks.new_texts.texts_job", heavy=True),
    JobKind(
        "paper", "Compute the paper's tables", "classifier.tasks.paper_tables.paper_job", heavy=True
    ),
    JobKind(
        "accept",
        "Accept a model's labels",
        "classifier.acceptance.steps.advance_job",
        request_limit=5_000,
    ),
    JobKind(
        "llm", "Ask a language model", "classifier.llm.run_loop.run_job", heavy=True, calls_out=True
    ),
    JobKind("prevalence", "Estimate prevalence", "classifier.prevalence.breakdown.job"),
    JobKind(
        "curve",
        "Calibrate a model",
        "classifier.acceptance.curves.curve_job",
        request_limit=5_000,
    ),
    JobKind(
        "llm_parts",
        "Split the coded items",
        "classifier.llm.split.parts_job",
        request_limit=10_000,
    ),
    JobKind(
        "llm_estimate",
        "Estimate a run's tokens",
        "classifier.llm.runs.estimate_job",
        request_limit=10_000,
    ),
)


class ClassifierConfig(AppConfig):
    name = "classifier"

    def ready(self) -> None:
        for kind in KINDS:
            register(kind)
        register_waiting("admin", "classifier.llm.guide_entries.waiting_for_admins")
