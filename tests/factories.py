"""Projects, people and answers for tests, made through the product's own functions."""

from django.test import Client
from rest_framework.test import APIClient

from annotation.accounts.tokens import issue_token
from annotation.accounts.users import account_named
from annotation.answers.saves import save_answer
from annotation.answers.values import key_to_json
from annotation.codebook import Codebook, Question, spec
from annotation.items.additions import NewItem, add_items
from annotation.models import Item, Project
from annotation.projects.lifecycle import create_project
from annotation.team.members import add_member
from annotation.web.access import member_for

# A filter, a set, a scale, a number and a note.
CLIMATE = {
    "name": "Climate news",
    "questions": [
        {"name": "relevant", "prompt": "Is it about climate change?", "labels": ["Yes", "No"]},
        {
            "name": "frames",
            "ask_if": {"relevant": ["Yes"]},
            "multiple": True,
            "labels": ["Conflict", "Economy", "Morality"],
        },
        {
            "name": "tone",
            "ask_if": {"relevant": ["Yes"]},
            "scale": "ordinal",
            "cannot_tell": True,
            "labels": [1, 2, 3, 4, 5],
        },
        {"name": "sources", "kind": "number", "min": 0},
        {"name": "note", "kind": "text", "required": False},
    ],
}


def make_project(slug="study", *, codebook="values", items=10, **options):
    """`items` is a number of made-up sentences, or a list of texts or NewItems."""
    if isinstance(codebook, str):
        codebook = spec.builtin_codebook(codebook)
    elif isinstance(codebook, Question):
        codebook = Codebook("Codebook", (codebook,))
    elif isinstance(codebook, dict):
        codebook = spec.from_spec(codebook)
    project = create_project(slug=slug, codebook=codebook, **options)
    if isinstance(items, int):
        items = [f"This is sentence number {number}." for number in range(1, items + 1)]
    rows = [
        NewItem(str(number), item) if isinstance(item, str) else item
        for number, item in enumerate(items, 1)
    ]
    if rows:
        add_items(project, rows)
    return project


def make_member(project, name, role="annotator"):
    user = account_named(name)
    add_member(project, user=user, role=role, by=None)
    return member_for(user, project.slug, role)


def answer(member, item, *labels, **answers):
    """Answer an item that has a place for this member, and give the item as it then stands.

    Give the labels of a lone question, or the answers by question name.
    """
    save_answer(
        member, item_id=item.pk, **({"answers": answers} if answers else {"labels": labels})
    )
    # `refresh_from_db` would add half to the cost of each answer.
    (stored,) = Item.objects.raw("SELECT * FROM annotation_item WHERE id = %s", [item.pk])
    vars(item).update(vars(stored))
    return item


def gold_of(item, question=None):
    """The item's gold for a question, as the API gives it, or None."""
    asked = Project.objects.get(pk=item.project_id).codebook.question(question)
    found = item.golds.filter(question=asked.id).values_list("value__key", flat=True)
    return key_to_json(asked, found.first())


def api_client(member):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Token {issue_token(member.user, name='test')}")
    return client


def signed_in(member):
    """A client for the pages."""
    client = Client()
    client.force_login(member.user)
    return client
