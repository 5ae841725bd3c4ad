"""A small project with a question of passages."""

from tests.factories import answer, make_member, make_project

TEXT = "Dr Lee 😀 says the sea is rising. Nobody asked her."
EVIDENCE = {
    "name": "evidence",
    "kind": "passages",
    "labels": ["Claim", {"name": "Voice", "labels": ["Source", "Critic"]}],
}
RELEVANT = {"name": "relevant", "labels": ["Yes", "No"]}


def marked(quote, label, text=TEXT, **more):
    start = text.index(quote)
    return {"start": start, "end": start + len(quote), "label": label, **more}


SOURCE, CLAIM = marked("Dr Lee", "Source"), marked("the sea is rising", "Claim")


def make_study(*questions, items=(TEXT,), **options):
    """Return the project with two annotators."""
    codebook = {"questions": list(questions or [EVIDENCE])}
    project = make_project(codebook=codebook, items=list(items), **options)
    return project, make_member(project, "ann"), make_member(project, "bob")


def mark(member, item, *passages, **others):
    return answer(member, item, evidence=list(passages), **others)
