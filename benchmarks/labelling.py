"""Trains a project's model on many examples, labels a large corpus, and calls it for new texts.

python -m benchmarks.labelling DATA [--items N] [--examples N] [--embed] [--keep FOLDER]

Each text joins halves of two of ValueEval's premises, and has the labels of the first. Unless
--embed is given, its stored embedding is the mean of theirs, as if an earlier version had read it.
"""

import argparse
import random
import resource
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch

import psutil
from django.utils.timezone import now

from benchmarks import corpora
from benchmarks.timing import installation, stopwatch
from classifier.learn import Example

if TYPE_CHECKING:
    from annotation.models import Project
    from classifier.learn.model import Model
    from classifier.models import Predictor

BATCH = 20_000


def joined(source: corpora.Corpus, seed: int) -> Iterator[tuple[str, int, int]]:
    """Yield texts without end, each with the places of the two that it is made of."""
    draw, words = random.Random(seed), [example.text.split() for example in source.examples]
    while True:
        a, b = draw.sample(range(len(words)), 2)
        yield " ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :]), a, b


def build(source: corpora.Corpus, slug: str, options: argparse.Namespace) -> "Project":
    from annotation.answers.gold import NewGold, write_gold
    from annotation.answers.values import store_value
    from annotation.db import sql
    from annotation.db.locks import locked
    from annotation.items.additions import NewItem, add_items
    from classifier.learn.embeddings import Embedder, _packed
    from classifier.training.weights import load_embedder
    from tests.factories import make_project

    project = make_project(slug, codebook=source.question, items=[])
    real, stand_in = corpora.embedder(options), load_embedder(project)
    assert real and stand_in
    vectors = real.embed(source.examples)
    made_of: dict[str, list[int]] = {}

    class Mixer(Embedder):
        def _compute(self, examples: list[Example]) -> list[bytes]:
            return [_packed(vectors[made_of[one.text]].sum(axis=0)) for one in examples]

    stand_in.__class__ = Mixer
    texts, firsts, total = joined(source, 0), [], options.examples + options.items
    for start in range(0, total, BATCH):
        batch = [next(texts) for _ in range(min(BATCH, total - start))]
        made_of = {text: [a, b] for text, a, b in batch}
        add_items(project, [NewItem(str(start + n), one[0]) for n, one in enumerate(batch)])
        firsts += [a for _, a, _ in batch]
        seeded = batch[: max(options.examples - start, 0)] if options.embed else batch
        if seeded:
            stand_in.embed([Example(text) for text, *_ in seeded])
    project.refresh_from_db()
    question = project.codebook.question()
    with locked(project):
        values = {
            answer: store_value(project, question, question.answer(source.question.names(answer)))
            for answer in set(source.answers)
        }
    ids = project.items.order_by("id").values_list("id", "key")[: options.examples]
    golds = [
        NewGold(id, question.id, "imported", values[source.answers[firsts[int(key)]]], now())
        for id, key in ids
    ]
    for some in sql.batches(golds, 2_000):
        with locked(project):
            write_gold(project, some, "gold")
    return project


def label(project: "Project") -> None:
    from annotation.jobs.runner import catch_up
    from classifier.predictions import prediction_rows
    from classifier.training import jobs, weights

    version = project.model_options.get().active
    assert version
    version.predictions.exclude(item__in=version.examples.values_list("item", flat=True)).delete()
    prediction_rows.recount(version)
    count = project.item_count - version.prediction_count
    jobs.want_labelling(project, [version])
    load_model, loadings = weights.load_model, []

    def timed_loading(version: "Predictor") -> "Model":
        with stopwatch() as loading:
            model = load_model(version)
            # The first text builds its tables.
            next(model.predict([Example("")], weights.load_embedder(project)))
        loadings.append(loading.cpu)
        return model

    start, began = time.process_time(), time.perf_counter()
    with patch.object(weights, "load_model", timed_loading):
        catch_up(project.jobs.filter(kind="label"))
    cpu, wall = time.process_time() - start, time.perf_counter() - began
    assert version.predictions.count() == project.item_count
    print(
        f"Labelled {count:,} items in {wall:.0f} s ({count / wall:,.0f} a second), with "
        f"{cpu:.0f} s of CPU ({count / cpu:,.0f} a second). Loading the model {len(loadings)} "
        f"times took {sum(loadings):.0f} s of that ({count / (cpu - sum(loadings)):,.0f} without).",
        flush=True,
    )


def call(project: "Project", texts: Iterator[tuple[str, int, int]]) -> None:
    from tests.factories import api_client, make_member

    client = api_client(make_member(project, f"caller{time.time_ns()}", "curator"))
    address = f"/api/v1/projects/{project.slug}/models/classify/"

    def timed(count: int) -> float:
        sent = {"version": 1, "texts": [{"text": next(texts)[0]} for _ in range(count)]}
        start = time.perf_counter()
        assert client.post(address, sent, format="json", HTTP_HOST="localhost").status_code == 200
        return time.perf_counter() - start

    def cpu() -> float:
        children = psutil.Process().children()
        return time.process_time() + sum(sum(one.cpu_times()[:2]) for one in children)

    print(f"The first call takes {timed(1):.1f} s")
    for count, calls in ((1, 100), (100, 3)):
        before, median = cpu(), statistics.median(timed(count) for _ in range(calls))
        print(
            f"A call with {count} takes {median * 1000:.0f} ms, "
            f"and {(cpu() - before) / calls * 1000:.0f} ms of CPU"
        )


def main() -> None:
    parser = corpora.parser(__doc__)
    add = parser.add_argument
    add("--items", type=int, default=1_000_000, help="items without gold (1,000,000)")
    add("--examples", type=int, default=100_000, help="items with gold (100,000)")
    add("--embed", action="store_true", help="embed the items as they are labelled")
    add("--keep", type=Path, metavar="FOLDER", help="a data folder, whose model is used again")
    options = parser.parse_args()
    source = corpora.valueeval(options.data)[0]
    with installation(options.keep):
        from annotation.models import Project
        from classifier.training.new_version import train_project

        slug = f"labelling-{options.examples}-{options.items}"
        if not (project := Project.objects.filter(slug=slug).first()):
            project = build(source, slug, options)
            print(f"Built with {time.process_time():.0f} s of CPU", flush=True)
        if not project.model_options.exclude(active=None).exists():
            with stopwatch() as cost:
                train_project(project, label_here=False)
            print(f"Trained in {cost.wall:.0f} s, with {cost.cpu:.0f} s of CPU", flush=True)
        label(project)
        print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
        call(project, joined(source, 1))


if __name__ == "__main__":
    main()
