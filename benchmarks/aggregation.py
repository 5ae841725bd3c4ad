"""Dawid and Skene against majority vote, on simulated annotators.

python -m benchmarks.aggregation [--runs N] [--seed S]
"""

import argparse
from typing import NamedTuple

import numpy as np

from annotation.codebook import LabelIds
from goldstandard.bulk.aggregation import METHODS, Votes, aggregate

TEAMS = {"unequal": (0.95, 0.9, 0.75, 0.6, 0.45), "equal": (0.75,) * 5}
THRESHOLD = 0.9


class Task(NamedTuple):
    labels: int
    items: int
    per_item: int
    multiple: bool = False
    # Labels and mistakes all equally likely: with equal skill, nothing can beat the majority.
    uniform: bool = False

    def __str__(self) -> str:
        kind = "sets of" if self.multiple else "one of"
        return (
            f"{kind} {self.labels}, {self.items:,} items, {self.per_item} answers"
            + ", uniform" * self.uniform
        )


TASKS = (
    Task(3, 100, 3, uniform=True),
    Task(3, 2_000, 3, uniform=True),
    Task(3, 100, 3),
    Task(3, 2_000, 3),
    Task(3, 2_000, 5),
    Task(3, 100, 2),
    Task(81, 100, 2),
    Task(81, 300, 3),
    Task(81, 2_000, 2),
    Task(81, 2_000, 3),
    Task(10, 2_000, 3, multiple=True),
)


def simulate(
    task: Task, skills: tuple[float, ...], random: np.random.Generator
) -> tuple[Votes, list[LabelIds], list[LabelIds]]:
    """The votes, the answers that they index, and the truth. Labels follow Zipf's law."""
    item = np.repeat(np.arange(task.items), task.per_item)
    annotator = random.random((task.items, len(skills))).argsort()[:, : task.per_item].ravel()
    skill = np.array(skills)[annotator]
    prevalence = 1 / np.arange(1, task.labels + 1) ** (not task.uniform)
    prevalence /= prevalence.sum()
    if task.multiple:
        present = random.random((task.items, task.labels)) < 1.5 * prevalence
        # People miss a label far more often than they add one.
        slip = (1 - skill)[:, None] * np.where(present[item], 1, 0.15)
        ticked = present[item] ^ (random.random(slip.shape) < slip)
        truth, given = (
            [tuple(np.flatnonzero(row).tolist()) for row in rows] for rows in (present, ticked)
        )
    else:
        label = random.choice(task.labels, task.items, p=prevalence)
        # A mistake goes anywhere, or to the next label, or to the annotator's own favourite.
        step = random.integers(1, task.labels, len(item))
        if not task.uniform:
            habit = (
                random.integers(task.labels, size=len(skills))[annotator] - label[item]
            ) % task.labels
            step = np.choose(random.integers(3, size=len(item)), [step, 1, np.maximum(habit, 1)])
        said = (label[item] + step * (random.random(len(item)) >= skill)) % task.labels
        truth, given = [(one,) for one in label.tolist()], [(one,) for one in said.tolist()]
    numbers: dict[LabelIds, int] = {}
    choice = np.array([numbers.setdefault(answer, len(numbers)) for answer in given])
    return Votes(item, annotator, choice), list(numbers), truth


def score(task: Task, skills: tuple[float, ...], seed: int) -> tuple[float, float, int, int, int]:
    """Each method's accuracy on disputes, with a tie's choice as good as a guess among the tied.

    Then the disputes, those that the model would accept, and how many of these are right.
    """
    votes, answers, truth = simulate(task, skills, np.random.default_rng(seed))
    disputed = np.ptp(votes.choice.reshape(task.items, -1), axis=1) > 0
    # Majority takes the lowest number among the tied, which must say nothing about the label.
    shuffle = np.random.default_rng(seed + 1).permutation(len(answers))
    votes = votes._replace(choice=np.argsort(shuffle)[votes.choice])
    accuracies = []
    for method in METHODS.values():
        chosen, confidence, tied = aggregate(
            method, votes, [answers[old] for old in shuffle], multiple=task.multiple
        )
        right = np.array([a == b for a, b in zip(chosen, truth, strict=True)])
        accuracies.append(float(right[disputed].mean()))
    accepted = disputed & ~tied & (confidence >= THRESHOLD)
    return accuracies[0], accuracies[1], disputed.sum(), accepted.sum(), right[accepted].sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    print(f"Share of disputes settled rightly, over {options.runs} simulated studies each.\n")
    print(f"| Skill | Task | Majority | Model | Gain (95%) | At {THRESHOLD}: accepted | right |")
    print("|---|---|---|---|---|---|---|")
    for team, skills in TEAMS.items():
        for task in TASKS:
            runs = np.array([score(task, skills, options.seed + n) for n in range(options.runs)])
            by_vote, by_model, disputes, accepted, right = runs.mean(axis=0)
            margin = 1.96 * np.std(runs[:, 1] - runs[:, 0], ddof=1) / np.sqrt(options.runs)
            print(
                f"| {team} | {task} | {by_vote:.3f} | {by_model:.3f} "
                f"| {by_model - by_vote:+.3f} ± {margin:.3f} | {accepted / disputes:.0%} "
                f"| {f'{right / accepted:.0%}' if accepted else '–'} |"
            )


if __name__ == "__main__":
    main()
