"""Every address of a project from `large_project` that answers a GET, and the main filters."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from django.test import Client
from django.urls import reverse

from annotation.crowd import prolific
from annotation.crowd.addresses import entry_path, return_path
from annotation.models import Member, Project
from classifier.llm.runs import runs_of
from classifier.models import Run
from tests.access.routes import ANNOTATOR, NEEDS
from tests.access.test_routes import PLAIN, routes
from transfer.loading.models import DraftDocument

# Exports take time by the row, and are timed as commands.
_LEFT_OUT = (
    *("exports:download", "api:exports:download", "passages:download", "api:passages:download"),
    *("api:schema:document", "schema:page"),
)
_LABEL = "label=Taxes"
_ITEM_FILTERS = (
    *("q=ba", "q=nowhere", "flagged=on", "document={document}", "annotator={member}", _LABEL),
    *("state=open", "state=disputed", "state=excluded", "state=doubted", "state=model"),
    "type=1",
    *("pair=Taxes&pair=Regulation", "meta_key=desk&meta_value=nowhere", "date_from=2030-01-01"),
)
_OWN_FILTERS = ("show=skipped", "show=flagged", "search=nowhere")
QUERIES = {
    "items:list": _ITEM_FILTERS,
    "api:gold:disputes": _ITEM_FILTERS,
    "api:items:list": ("q=nowhere", "state=model"),
    "api:gold:gold": ("q=nowhere", _LABEL),
    "work:my-answers": _OWN_FILTERS,
    "api:work:my-answers": _OWN_FILTERS,
    "gold:log": ("reason=gap",),
    "gold:compare": ("old={old_id}&new={new_id}",),
    "codebook:rounds": (_LABEL,),
    "team:documents": ("q=99",),
    "reliability:dashboard": ("annotator={member}",),
    "models:predictions": ("order=surest", _LABEL, "gold=on"),
    "api:models:predictions": (_LABEL, "with_gold=false"),
    "models:prevalence": ("by=document", "by=month", "model={llm}"),
    "passages:list": (_LABEL, "annotator={member}", "q=nowhere"),
    "acceptance:accept": ("model={llm}",),
    "round_reports:meeting": ("at=1",),
    "llm:new_run": tuple(f"part={part}&repeats=1&url={{url}}" for part in Run.Part.values),
    "api:llm:estimate": ("part=all", "part=validation&limit=100&repeats=3"),
    "llm:compare": ("other={other}",),
    "api:llm:compare": ("other={other}",),
}
# With several questions, these show more for one that is named.
_BY_QUESTION = (
    *("items:list", "gold:queue", "gold:bulk", "gold:feedback", "codebook:rounds"),
    *("api:gold:disputes", "api:gold:gold", "api:reliability:report", "reliability:"),
    *("models:", "api:models:", "trust:", "api:trust:", "acceptance:", "api:acceptance:"),
)

# An annotator may open these too, but an admin is shown more.
_GUIDES = ("projects:overview", "api:projects:guide")
_FOR_WORKERS = ("crowd:own_part", "api:crowd:own_part", "crowd:come_back")


def client_of(member: Member | None) -> Client:
    client = Client(headers={"Host": "localhost"})
    if member:
        assert member.user
        client.force_login(member.user)
    return client


def addresses(project: Project) -> Iterator[tuple[str, Client, str]]:
    """A title, who asks, and the address. An annotator's pages are the busiest annotator's."""
    names = ("admin", "ahead", "second", "Worker 1")
    admin, annotator, second, worker = (client_of(project.members.get(name=one)) for one in names)
    values = _parameters(project)
    for name, parameters in routes():
        if name in _LEFT_OUT or not {*parameters} <= values.keys():
            continue
        url = reverse(name, kwargs={key: values[key] for key in parameters})
        own = NEEDS[name] == (ANNOTATOR, ANNOTATOR) and name not in _GUIDES
        client = worker if name in _FOR_WORKERS else annotator if own else admin
        queries = ["", *QUERIES.get(name, ())]
        if name.startswith(_BY_QUESTION) and not project.codebook.is_plain:
            named = f"question={project.codebook.in_use[0].name}"
            queries += [f"{named}&{query}".rstrip("&") for query in queries]
        for query in queries:
            yield f"{name}?{query}".rstrip("?"), client, f"{url}?{query.format(**values)}"
        if name in _GUIDES:
            yield f"{name}, for an annotator", annotator, url
        if name.endswith(":feedback"):
            yield f"{name}, with differences", second, url
    yield "crowd:enter", client_of(None), entry_address(project, 0)


def entry_address(project: Project, number: int) -> str:
    """Return the link by which a new person from Prolific comes to the crowd."""
    ids = dict.fromkeys(prolific.PARAMETERS, f"f{number:023x}")
    return f"{entry_path(project.crowds.get().link)}?{urlencode(ids)}"


def get(client: Client, url: str) -> int:
    reply: Any = client.get(url)
    if reply.streaming:
        b"".join(reply.streaming_content)
    return reply.status_code


def _parameters(project: Project) -> dict[str, Any]:
    answer = project.members.get(name="ahead").assignments.earliest("id")
    draft = DraftDocument.objects.filter(upload__project=project).earliest("id")
    second = project.members.get(name="second")
    crowd, run = project.crowds.get(), runs_of(project).filter(prompt__name="large").latest("id")
    worker = crowd.workers.earliest("id").member.user
    assert worker
    return PLAIN | {
        "slug": project.slug,
        **dict.fromkeys(["item", "item_id"], answer.item_id),
        **dict.fromkeys(["member", "member_id"], second.pk),
        "assignment": answer.pk,
        "document": answer.item.document_id,
        "batch_id": project.batches.latest("id").pk,
        "old_id": project.releases.earliest("id").pk,
        "new_id": project.releases.latest("id").pk,
        "id": draft.upload_id,
        "document_id": draft.pk,
        "model_id": project.predictors.earliest("id").pk,
        "task_id": project.model_tasks.earliest("id").pk,
        "crowd_id": crowd.pk,
        "list_id": crowd.pay_lists.earliest("id").pk,
        "return_secret": return_path(worker).split("/")[-2],
        "run_id": run.pk,
        "url": run.url,
        "prompt_id": run.prompt_id,
        "other": project.prompts.get(name="small").pk,
        "llm": run.prompt.predictors.earliest("id").pk,
    }
