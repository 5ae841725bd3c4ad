"""Every address of a project from `large_project` that answers a GET, and the main filters."""

from collections.abc import Iterator
from typing import Any

from django.test import Client
from django.urls import reverse

from annotation.models import Member, Project
from tests.access.routes import ANNOTATOR, NEEDS
from tests.access.test_routes import PLAIN, routes
from transfer.loading.models import DraftDocument

# Exports take time by the row, and are timed as commands.
_LEFT_OUT = ("exports:download", "api:exports:download", "api:schema:document", "schema:page")
_LABEL = "label=Taxes"
_ITEM_FILTERS = (
    *("q=ba", "q=nowhere", "flagged=on", "document={document}", "annotator={member}", _LABEL),
    *("state=open", "state=disputed", "state=excluded", "state=doubted", "type=1"),
    *("pair=Taxes&pair=Regulation", "meta_key=desk&meta_value=nowhere", "date_from=2030-01-01"),
)
_OWN_FILTERS = ("show=skipped", "show=flagged", "search=nowhere")
QUERIES = {
    "items:list": _ITEM_FILTERS,
    "api:gold:disputes": _ITEM_FILTERS,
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
    "models:prevalence": ("by=document", "by=month"),
}


# An annotator may open these too, but an admin is shown more.
_GUIDES = ("projects:overview", "api:projects:guide")


def client_of(member: Member) -> Client:
    client = Client(headers={"Host": "localhost"})
    assert member.user
    client.force_login(member.user)
    return client


def addresses(project: Project) -> Iterator[tuple[str, Client, str]]:
    """A title, who asks, and the address. An annotator's pages are the busiest annotator's."""
    admin, annotator = (client_of(project.members.get(name=name)) for name in ("admin", "ahead"))
    values = _parameters(project)
    for name, parameters in routes():
        if name in _LEFT_OUT or not {*parameters} <= values.keys():
            continue
        url = reverse(name, kwargs={key: values[key] for key in parameters})
        own = NEEDS[name] == (ANNOTATOR, ANNOTATOR) and name not in _GUIDES
        client = annotator if own else admin
        yield name, client, url
        for query in QUERIES.get(name, ()):
            yield f"{name}?{query}", client, f"{url}?{query.format(**values)}"


def get(client: Client, url: str) -> int:
    reply: Any = client.get(url)
    if reply.streaming:
        b"".join(reply.streaming_content)
    return reply.status_code


def _parameters(project: Project) -> dict[str, Any]:
    answer = project.members.get(name="ahead").assignments.earliest("id")
    draft = DraftDocument.objects.filter(upload__project=project).earliest("id")
    second = project.members.get(name="second")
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
    }
