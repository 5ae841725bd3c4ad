"""Routine headlines, made from templates, so that the demo's model has enough to learn from."""

import random
from itertools import product

from intercoder.demo.setup import read_yaml


def routine_headlines(companies: list[str], draw: random.Random) -> list[dict[str, str]]:
    """Return rows like those of `headlines.csv`, in a random order."""
    rows = [
        {
            "date": f"2026-09-{draw.randint(1, 30):02}",
            "text": f"{company} {says} {then}",
            "target": company,
            "label": template["label"],
        }
        for template in read_yaml("wire.yaml")
        for says, then in product(template["says"], template["then"])
        for company in [draw.choice(companies)]
    ]
    draw.shuffle(rows)
    return rows
