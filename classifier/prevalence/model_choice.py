"""Which model's labels an export of corrected labels starts from."""

from annotation.codebook import Question
from annotation.errors import InputError
from annotation.models import Project
from classifier.models import Predictor
from classifier.predictions import sources


def model_to_correct(project: Project, question: Question, name: str = "") -> Predictor | None:
    """Return the model of this name or else, if there is one, that which stands for the project.

    That is the one in use once it has labelled every item, and until then the newest outside one.
    """
    if name:
        if found := sources.find_models(project, name).get(question.id):
            return found[0]
        raise InputError(f'"{name[:60]}" has no predictions for "{question.name}".', field="model")
    known = sources.models_with_predictions(project)
    outside = (model for model in known if model.is_outside and model.question == question.id)
    return sources.complete_model(project, question) or next(outside, None)
