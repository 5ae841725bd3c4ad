from django.urls import path

from classifier.llm import api as calls
from classifier.llm import views

app_name = "llm"

_LLM = "projects/<slug:slug>/llm/"
_PROMPT, _RUN = f"{_LLM}prompts/<int:prompt_id>/", f"{_LLM}runs/<int:run_id>/"

pages = [
    path("llm/addresses/", views.addresses, name="addresses"),
    path(_LLM, views.overview, name="overview"),
    path(f"{_LLM}consents/<int:consent_id>/withdraw/", views.withdraw, name="withdraw"),
    path(_PROMPT, views.version, name="version"),
    path(f"{_PROMPT}test/", views.test_call, name="test"),
    path(f"{_PROMPT}run/", views.new_run, name="new_run"),
    path(f"{_PROMPT}errors/", views.errors, name="errors"),
    path(f"{_PROMPT}compare/", views.compare, name="compare"),
    path(f"{_RUN}pause/", views.pause, name="pause"),
    path(f"{_RUN}resume/", views.resume, name="resume"),
]

api = [
    path("llm/addresses/", calls.Addresses.as_view(), name="addresses"),
    path("llm/addresses/<int:address_id>/", calls.OneAddress.as_view(), name="address"),
    path("llm/test/", calls.AddressTest.as_view(), name="address_test"),
    path(_LLM, calls.Status.as_view(), name="status"),
    path(f"{_LLM}test/", calls.ProjectTest.as_view(), name="test"),
    path(f"{_LLM}consents/", calls.Consents.as_view(), name="consents"),
    path(f"{_LLM}consents/<int:consent_id>/", calls.OneConsent.as_view(), name="consent"),
    path(f"{_LLM}prompts/", calls.Prompts.as_view(), name="prompts"),
    path(_PROMPT, calls.OnePrompt.as_view(), name="prompt"),
    path(f"{_PROMPT}estimate/", calls.Estimate.as_view(), name="estimate"),
    path(f"{_PROMPT}errors/", calls.Errors.as_view(), name="errors"),
    path(f"{_PROMPT}compare/", calls.Comparison.as_view(), name="compare"),
    path(f"{_LLM}runs/", calls.Runs.as_view(), name="runs"),
    path(_RUN, calls.OneRun.as_view(), name="run"),
    path(f"{_RUN}pause/", calls.Pause.as_view(), name="pause"),
    path(f"{_RUN}resume/", calls.Resume.as_view(), name="resume"),
]
