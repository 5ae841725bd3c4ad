"""A codebook and its history, as people read them."""

from functools import lru_cache
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from annotation.codebook import Codebook, Node, Question
from annotation.codebook.changes import changes
from annotation.codebook.keys import assign_keys
from annotation.codebook.question_spec import question_to_spec
from annotation.codebook.values import answer_in_words
from annotation.db.locks import locked
from annotation.models import Member, Project


@lru_cache(maxsize=16)
def guidelines_html(markdown: str) -> SafeString:
    import nh3
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default").disable("image")
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            # The page has its own first two levels.
            token.tag = f"h{min(max(int(token.tag[1]) + 1, 3), 6)}"
    return mark_safe(nh3.clean(parser.renderer.render(tokens, parser.options, {})))


def describe_question(codebook: Codebook, question: Question) -> dict[str, Any]:
    """Return all that the codebook's page says of a question."""
    nodes = question.categories
    return {
        "question": question,
        "answer": answer_in_words(question),
        "condition": codebook.condition_in_words(question),
        "outline": _outline(question),
        "gone": [(n, nodes.get(n.merged_into or 0)) for n in nodes.values() if _is_gone(n)],
        "differences": question_to_spec(question).get("differences"),
    }


def _outline(question: Question) -> list[dict[str, Any]]:
    """Return the tree of the labels that can be chosen, each node with its key."""
    keys = assign_keys(question)

    def offered(nodes: tuple[Node, ...]) -> list[dict[str, Any]]:
        return [
            {"node": node, "key": keys[node.id], "children": children}
            for node in nodes
            if (children := offered(node.children)) or not (node.children or _is_gone(node))
        ]

    return offered(question.nodes)


def described_changes(old: Codebook, new: Codebook) -> list[dict[str, Any]]:
    return [
        {
            "summary": change.summary,
            "label": change.label,
            "pieces": [{"kind": kind, "text": text} for kind, text in change.pieces()],
        }
        | ({"question": change.question} if change.question else {})
        for change in changes(old, new)
    ]


def changes_in(project: Project, number: int) -> list[dict[str, Any]]:
    return described_changes(project.codebook_at(max(number - 1, 1)), project.codebook_at(number))


def news_for(member: Member) -> dict[str, Any]:
    """What has changed since the version that the member last read."""
    project, since = member.project, member.seen_version or 1
    later = project.versions.filter(number__gt=since).exclude(note="").order_by("number")
    return {
        "since": since,
        "version": project.version,
        "notes": list(dict.fromkeys(later.values_list("note", flat=True))),
        "changes": described_changes(project.codebook_at(since), project.codebook),
    }


def mark_read(member: Member, version: int) -> None:
    """Record that the member has read this version. Another may have come while they read."""
    with locked(member.project):
        member.seen_version = max(member.seen_version, min(version, member.project.version))
        member.save(update_fields=["seen_version"])


def _is_gone(node: Node) -> bool:
    return node.retired or node.merged_into is not None
