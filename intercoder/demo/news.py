"""The example project with several questions about whole articles."""

import random
from typing import Any

from annotation.answers.saves import save_answer
from annotation.codebook import Codebook
from annotation.codebook.spec import from_spec
from annotation.items.additions import NewItem, add_items
from annotation.models import Item, Role
from annotation.work.hands import next_items
from annotation.work.holds import release
from goldstandard.decisions.outcomes import decide
from goldstandard.releases.freeze import create_release
from intercoder.demo.setup import ERROR_RATES, join, read_yaml, start_example
from intercoder.demo.simulation import simulate_answers

# How many articles each one reads. The visitor is left some to code.
ARTICLES_READ = {"simulated-1": 18, "simulated-2": 18, "annotator": 15}
DECIDED = 3


def create_news() -> None:
    draw, codebook = random.Random("news"), from_spec(read_yaml("news.yaml"))
    articles = {str(key): article for key, article in enumerate(read_yaml("articles.yaml"), 1)}
    project = start_example(
        "news",
        "Climate news: whole articles",
        codebook,
        per_item=len(ARTICLES_READ),
        shown_metadata=["title", "outlet"],
    )
    add_items(project, [_item(key, article) for key, article in articles.items()])
    join(project, "admin", Role.ADMIN)
    curator = join(project, "curator", Role.CURATOR)
    for member in [join(project, name, Role.ANNOTATOR) for name in ARTICLES_READ]:
        for _ in range(ARTICLES_READ[member.name]):
            item = next_items(member)[0]["item"]
            intended = codebook.parse(articles[item["key"]]["answers"])
            answers = simulate_answers(codebook, intended, ERROR_RATES[member.name], draw)
            seconds = round(len(item["text"]) / draw.uniform(12, 20), 1)
            save_answer(member, item_id=item["id"], answers=answers, seconds=seconds)
    release(project)
    for disputed in project.items.filter(state=Item.State.DISPUTED).order_by("-id")[:DECIDED]:
        answers = _disputed_answers(codebook, disputed, articles[disputed.key]["answers"])
        decide(curator, item_id=disputed.pk, answers=answers, reason="slip")
    create_release(curator, name="Pilot")


def _item(key: str, article: dict[str, Any]) -> NewItem:
    metadata = {name: article[name] for name in ("title", "outlet")}
    text = article["text"].strip()
    return NewItem(key, text, date=article["date"], metadata=metadata)


def _disputed_answers(codebook: Codebook, item: Item, intended: dict[str, Any]) -> dict[str, Any]:
    """Return the intended answers to the questions that have no gold yet."""
    settled = set(item.golds.filter(value__isnull=False).values_list("question", flat=True))
    return {
        name: one for name, one in intended.items() if codebook.question(name).id not in settled
    }
