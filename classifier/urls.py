from django.urls import path

from classifier.predictions import api as prediction_api
from classifier.predictions import views as prediction_views
from classifier.prevalence import api as prevalence_api
from classifier.prevalence import views as prevalence_views
from classifier.raters import api as rater_api
from classifier.raters import views as rater_views
from classifier.tasks import api as task_api
from classifier.tasks import views as task_views
from classifier.thorough import api as thorough_api
from classifier.thorough import views as thorough_views

app_name = "models"

_PROJECT = "projects/<slug:slug>/"
_MODELS = f"{_PROJECT}models/"

pages = [
    path(_MODELS, rater_views.overview, name="versions"),
    path(f"{_MODELS}train/", rater_views.train, name="train"),
    path(f"{_MODELS}label/", rater_views.label_all, name="label"),
    path(f"{_MODELS}thorough/", thorough_views.overview, name="thorough"),
    path(f"{_MODELS}thorough/train/", thorough_views.train, name="train_thorough"),
    path(f"{_MODELS}thorough/cancel/", thorough_views.cancel, name="cancel_thorough"),
    path(f"{_MODELS}options/", rater_views.options, name="options"),
    path(f"{_MODELS}<int:model_id>/", rater_views.detail, name="model"),
    path(f"{_MODELS}<int:model_id>/use/", rater_views.use, name="use"),
    path(f"{_MODELS}<int:model_id>/delete/", rater_views.delete, name="delete"),
    path(f"{_MODELS}predictions/", prediction_views.predictions, name="predictions"),
    path(f"{_MODELS}prevalence/", prevalence_views.prevalence, name="prevalence"),
    path(f"{_MODELS}texts/", task_views.texts, name="texts"),
    path(f"{_MODELS}paper/", task_views.paper, name="paper"),
]

api = [
    path(_MODELS, rater_api.Models.as_view(), name="list"),
    path(f"{_MODELS}status/", rater_api.Status.as_view(), name="status"),
    path(f"{_MODELS}train/", rater_api.Train.as_view(), name="train"),
    path(f"{_MODELS}thorough/", thorough_api.Thorough.as_view(), name="thorough"),
    path(f"{_MODELS}label/", rater_api.LabelAll.as_view(), name="label"),
    path(f"{_MODELS}<int:model_id>/", rater_api.OneModel.as_view(), name="model"),
    path(f"{_MODELS}<int:model_id>/use/", rater_api.Use.as_view(), name="use"),
    path(f"{_MODELS}predict/", task_api.Predict.as_view(), name="predict"),
    path(f"{_MODELS}paper/", task_api.PaperTables.as_view(), name="paper"),
    path(f"{_MODELS}tasks/<int:task_id>/", task_api.OneTask.as_view(), name="task"),
    path(f"{_PROJECT}predictions/", prediction_api.Predictions.as_view(), name="predictions"),
    path(
        f"{_PROJECT}predictions/corrections/", prediction_api.Corrections.as_view(), name="correct"
    ),
    path(f"{_PROJECT}prevalence/", prevalence_api.Prevalence.as_view(), name="prevalence"),
]
