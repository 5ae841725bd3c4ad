"""What a model can tell curators: precedents for disputes, and gold that looks wrong."""

from annotation.models import Job, Project
from classifier.learn import consistency
from classifier.learn.embeddings import Embedder
from classifier.learn.model import Model
from classifier.learn.trainer import Trained
from classifier.models import ModelOptions, Predictor
from classifier.training import weights
from classifier.training.examples import TrainingGold, learnable_gold, read_examples
from goldstandard.queues import hints

PRECEDENTS, CANDIDATES = 5, 15
# A curator's decision comes with a reason, so it outranks agreed gold that is this much more alike.
DECIDED_BONUS = 0.1
MAX_SUSPECTS = 20_000


def precedents_job(job: Job) -> None:
    project = job.project
    assert project
    for version in filter(None, (options.active for options in ModelOptions.of_each(project))):
        embedder = weights.load_embedder(project, version)
        if (model := weights.load_model(version)).fits(embedder):
            find_precedents(project, version, model, embedder)


def find_precedents(
    project: Project, version: Predictor, model: Model, embedder: Embedder | None
) -> None:
    question = version.asked
    wanting = hints.wanting_precedents(project, question)
    disputes = read_examples(list(wanting.values_list("id", flat=True)))
    found = []
    if disputes and version.example_count:
        neighbours = model.neighbours(list(disputes.values()), embedder, count=CANDIDATES)
        learnt = dict(version.examples.values_list("position", "item"))
        states = dict(learnable_gold(project, question).values_list("item", "state"))
        for item_id, near in zip(disputes, neighbours, strict=True):
            alike = {learnt.get(one.index, 0): min(max(one.similarity, 0), 1) for one in near}
            best = sorted(
                alike.keys() & states.keys(),
                key=lambda id: -alike[id] - DECIDED_BONUS * (states[id] == "decided"),
            )
            found += [(item_id, id, alike[id]) for id in best[:PRECEDENTS]]
    hints.store_precedents(project, question, found)


def find_suspects(project: Project, gold: TrainingGold, trained: Trained) -> None:
    ids, question = gold.item_ids, trained.model.question
    doubts = consistency.doubts(question, gold.answers, trained.held_out)[:MAX_SUSPECTS]
    flags = [hints.Flag(ids[one.index], "model", one.score, answer=one.answer) for one in doubts]
    doubted = {one.index: one.score for one in doubts}
    for clash in consistency.clashes(gold.examples, gold.answers)[:MAX_SUSPECTS]:
        # At most one of the two is right. Point at the one that the model believes less.
        pair = sorted((clash.first, clash.second), key=lambda n: -doubted.get(n, 0))
        flags.append(hints.Flag(ids[pair[0]], "twin", clash.similarity / 2, other_id=ids[pair[1]]))
    hints.store_suspects(project, question, flags)
