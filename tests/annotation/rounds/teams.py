"""A project with a simulated team, for the tests of pilots."""

from annotation.answers.saves import save_answer
from annotation.rounds.pilots import plan_pilot, start_pilot
from annotation.work.hands import next_items
from tests.factories import make_member, make_project

TOPICS = {
    "name": "Topics",
    "labels": [
        {"name": "Economy", "definition": "Jobs, prices and trade.", "examples": ["Rents rose."]},
        {"name": "Health", "definition": "Illness and care."},
        {"name": "Sport"},
    ],
}
LABELS = ["Economy", "Health", "Sport"]


def make_team(items=100, *, slug="study", codebook=TOPICS, **options):
    """Return a project, its admin and two annotators."""
    project = make_project(slug, codebook=codebook, items=items, **options)
    admin = make_member(project, "kim", "admin")
    return project, admin, make_member(project, "ada"), make_member(project, "ben")


def begin(project, name="Pilot 1", items=12, **options):
    return start_pilot(plan_pilot(project, items=items, **options), name, by=None)


def drawn(round):
    return list(round.draws.order_by("turn").values_list("item", flat=True))


def truth(item):
    return [LABELS[item["id"] % 3]]


def slips(item):
    """Differs from `truth` on every fourth item."""
    return [LABELS[(item["id"] + (item["id"] % 4 == 0)) % 3]]


def work(member, choose=truth, *, at_most=10_000, pilot_only=False):
    """Answer what the member is served, and return the items' ids."""
    done, hand = [], next_items(member)
    while hand and len(done) < at_most and (hand[0].get("pilot") or not pilot_only):
        item, given = hand[0]["item"], choose(hand[0]["item"])
        sent = {"answers" if isinstance(given, dict) else "labels": given}
        hand = save_answer(member, item_id=item["id"], **sent).hand
        done.append(item["id"])
    return done


def run_pilot(project, ada, ben, name="Pilot 1", items=12, second=slips):
    round = begin(project, name, items)
    work(ada, pilot_only=True)
    work(ben, second, pilot_only=True)
    return round
