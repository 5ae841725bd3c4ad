"""How long a thorough model will take, before anything is downloaded or imported."""

from dataclasses import dataclass

from django.db.models import Avg
from django.db.models.functions import Length

from annotation.codebook import Question
from annotation.models import Item, Project
from annotation.words import counted, duration
from classifier.learn.thorough import costs, default_recipe
from classifier.models import FineTuning
from classifier.training.examples import count_learnable, first_learnable

# Of more gold texts, the first give their length.
_MOST_MEASURED = 500


@dataclass(frozen=True)
class Estimate:
    examples: int
    training_seconds: int
    labelling_seconds: int
    # Whether it goes by an earlier training on this installation, and not by the cores alone.
    measured: bool

    def __str__(self) -> str:
        return (
            f"Training on {counted(self.examples, 'gold item')} takes about "
            f"{duration(self.training_seconds)}, and labelling the other items about "
            f"{duration(self.labelling_seconds)} more."
        )


def measured_pace() -> float | None:
    """Return the tokens a second of this installation's last training that could be timed."""
    timed = FineTuning.objects.exclude(pace=None).order_by("-id")
    return timed.values_list("pace", flat=True).first()


def estimate(project: Project, question: Question) -> Estimate:
    count = count_learnable(project, question)
    some = Item.objects.filter(id__in=first_learnable(project, question, _MOST_MEASURED))
    length = some.aggregate(mean=Avg(Length("text"), default=0.0))["mean"]
    characters, measured = round(length * count), measured_pace()
    pace = measured or costs.usual_pace()
    recipe = default_recipe(project.language, multiple=question.multiple)
    recipe = costs.fitted(recipe, count, characters, pace)
    training = costs.to_tune(recipe, count, characters)
    others = max(project.item_count - count, 0) / max(count, 1)
    labelling = others * costs.to_label(recipe, count, characters)
    return Estimate(count, round(training / pace), round(labelling / pace), bool(measured))
