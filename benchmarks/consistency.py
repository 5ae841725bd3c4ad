"""Changes 5% of SEntFiN's labels at random, and counts them among the first 200 doubts."""

import random

from benchmarks import corpora
from classifier.learn import consistency

FIRST = 200


def main() -> None:
    parser = corpora.parser(__doc__)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    embedder = corpora.embedder(arguments)
    gold, rest = corpora.sentfin(arguments.data)
    question, examples = gold.question, gold.examples + rest.examples
    for seed in range(arguments.runs):
        draw, answers = random.Random(seed), gold.answers + rest.answers
        changed = draw.sample(range(len(answers)), len(answers) // 20)
        for index in changed:
            others = [(label.id,) for label in question.labels if (label.id,) != answers[index]]
            answers[index] = draw.choice(others)
        held_out = corpora.Corpus(question, examples, answers).train(embedder).held_out
        flagged = [doubt.index for doubt in consistency.doubts(question, answers, held_out)]
        print(
            f"Run {seed + 1}: {len({*flagged[:FIRST]} & {*changed}) / FIRST:.1%} of the first "
            f"{FIRST} flags were changed; all {len(flagged)} flags hold "
            f"{len({*flagged} & {*changed})} of the {len(changed)} changes; "
            f"{len(consistency.clashes(examples, answers))} pairs of like texts differ in gold",
            flush=True,
        )


if __name__ == "__main__":
    main()
