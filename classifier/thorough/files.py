"""The thorough model of a file of labelled texts, for `predict` and `evaluate`."""

from collections.abc import Callable

from django.conf import settings

from annotation.progress import progress_bar
from annotation.words import duration
from classifier.learn import Evidence, thorough
from classifier.learn.files import Labelled
from classifier.learn.folds import text_keys
from classifier.learn.thorough import costs


def tuned_on(gold: Labelled, language: str, notice: Callable[[str], None]) -> Evidence:
    """Say how long it will take, and fine-tune in memory."""
    thorough.check_enough(len({*text_keys(gold.examples)}))
    texts = [example.text for example in gold.examples]
    recipe = thorough.default_recipe(language, texts, multiple=gold.question.multiple)
    size, pace = (len(texts), sum(map(len, texts))), costs.usual_pace()
    usual = costs.fitted(recipe, *size, pace)
    seconds = costs.to_tune(usual, *size) / pace
    notice(f"Fine-tuning {usual.name}, which takes about {duration(seconds)} without a GPU.")
    from classifier.learn.thorough.tuning import fine_tune, fitted_here

    recipe = fitted_here(recipe, gold.examples)
    data, folder = (gold.question, gold.examples, gold.answers), settings.HOME / "embeddings"
    with progress_bar() as progress:
        return fine_tune(*data, recipe, download_to=folder, progress=progress)
