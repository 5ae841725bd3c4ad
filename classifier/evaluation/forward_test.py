"""How a version's training does on what comes later: learn from earlier gold, score the rest.

Items are served at random, so a version's own gold tends to reach the corpus's last date, which
leaves nothing later to score the version itself on. Workers only.
"""

import numpy as np

from annotation.models import Job, Project
from annotation.progress import Progress
from classifier.evaluation.jobs import FairGold, gold_scores
from classifier.learn.embeddings import Embedder
from classifier.learn.folds import text_keys
from classifier.learn.trainer import train
from classifier.models import ModelOptions, Predictor
from classifier.predictions import prediction_rows
from classifier.training import weights
from classifier.training.examples import read_gold

EARLIER_SHARE = 0.8
MIN_EACH_SIDE = 20
MAX_EXAMPLES = 20_000


def forward_job(job: Job) -> None:
    project = job.project
    assert project
    for options in ModelOptions.of_each(project):
        # This trains a quick model, whose scores would say nothing of a thorough one.
        if options.active and not (options.active.forward_test or options.active.is_thorough):
            _test_forward(
                project,
                options.active,
                weights.load_embedder(project, options.active),
                job.show_progress,
            )


def _test_forward(
    project: Project, version: Predictor, embedder: Embedder | None, progress: Progress
) -> None:
    question = version.asked
    gold = read_gold(project, question)
    learnt = set(version.examples.values_list("item", flat=True))
    dated = [(date, n) for n, date in enumerate(gold.dates) if date and gold.item_ids[n] in learnt]
    dated = sorted(dated)[-MAX_EXAMPLES:]
    if not dated:
        return
    cut, keys = dated[int(EARLIER_SHARE * (len(dated) - 1))][0], text_keys(gold.examples)
    earlier = [n for date, n in dated if date <= cut]
    seen = set(keys[earlier])
    later = [n for date, n in dated if date > cut and not gold.assisted[n] and keys[n] not in seen]
    if min(len(earlier), len(later)) < MIN_EACH_SIDE:
        return
    model = train(
        question,
        [gold.examples[n] for n in earlier],
        [gold.answers[n] for n in earlier],
        assisted=[gold.assisted[n] for n in earlier],
        embedder=embedder,
        curve=False,
        progress=progress,
    ).model
    examples = [gold.examples[n] for n in later]
    answers = [gold.answers[n] for n in later]
    answers += [made.answer for made in model.predict(examples, embedder)]
    # These predictions are not stored, so each answer gets a number for the purpose.
    ids = np.arange(1, len(later) + 1)
    document = np.unique([example.document for example in examples], return_inverse=True)[1] + 1
    document = np.where([bool(example.document) for example in examples], document, -ids)
    scores = gold_scores(
        question,
        dict(enumerate(answers, 1)),
        FairGold(ids, ids, document, keys[later], ids),
        {id: id + len(later) for id in ids.tolist()},
    )
    assert scores
    del scores["labels"]
    prediction_rows.update(
        version, forward_test=scores | {"after": cut.isoformat(), "examples": len(earlier)}
    )
