from django.urls import path

from classifier.api import corpus as corpus_calls
from classifier.api import versions as version_calls
from classifier.web import corpus, questions, versions

app_name = "models"

_PROJECT = "projects/<slug:slug>/"
_MODELS = f"{_PROJECT}models/"

pages = [
    path(_MODELS, versions.overview, name="versions"),
    path(f"{_MODELS}train/", versions.train, name="train"),
    path(f"{_MODELS}label/", versions.label_all, name="label"),
    path(f"{_MODELS}options/", versions.options, name="options"),
    path(f"{_MODELS}<int:model_id>/", versions.detail, name="model"),
    path(f"{_MODELS}<int:model_id>/use/", versions.use, name="use"),
    path(f"{_MODELS}<int:model_id>/delete/", versions.delete, name="delete"),
    path(f"{_MODELS}predictions/", corpus.predictions, name="predictions"),
    path(f"{_MODELS}prevalence/", corpus.prevalence, name="prevalence"),
    path(f"{_MODELS}texts/", questions.texts, name="texts"),
    path(f"{_MODELS}paper/", questions.paper, name="paper"),
]

api = [
    path(_MODELS, version_calls.Models.as_view(), name="list"),
    path(f"{_MODELS}status/", version_calls.Status.as_view(), name="status"),
    path(f"{_MODELS}train/", version_calls.Train.as_view(), name="train"),
    path(f"{_MODELS}label/", version_calls.LabelAll.as_view(), name="label"),
    path(f"{_MODELS}<int:model_id>/", version_calls.OneModel.as_view(), name="model"),
    path(f"{_MODELS}<int:model_id>/use/", version_calls.Use.as_view(), name="use"),
    path(f"{_MODELS}predict/", corpus_calls.Predict.as_view(), name="predict"),
    path(f"{_MODELS}paper/", corpus_calls.PaperTables.as_view(), name="paper"),
    path(f"{_MODELS}tasks/<int:task_id>/", corpus_calls.OneTask.as_view(), name="task"),
    path(f"{_PROJECT}predictions/", corpus_calls.Predictions.as_view(), name="predictions"),
    path(f"{_PROJECT}predictions/corrections/", corpus_calls.Corrections.as_view(), name="correct"),
    path(f"{_PROJECT}prevalence/", corpus_calls.Prevalence.as_view(), name="prevalence"),
]
