"""Simulated annotators and curators, who send each save again until it is acknowledged."""

import random
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.installation import PATIENCE, eventually

LABELS = ["Power", "Power", "Power", "Wealth"]


class Crowd:
    def __init__(self, stack, *, pause=0.1):
        self.stack, self.pause = stack, pause
        self.answers, self.decisions = {}, {}
        self.statuses = Counter()
        self.stopping = threading.Event()
        self.deadline = None

    def __enter__(self):
        work = {"annotator": self.annotate, "curator": self.curate}
        people = [
            (work[name.rstrip("0123456789")], name)
            for name in self.stack.tokens
            if name != "admin0"
        ]
        self.pool = ThreadPoolExecutor(len(people))
        self.people = [self.pool.submit(*person) for person in people]
        self.keeps_working()
        return self

    def __exit__(self, *error):
        self.deadline = time.monotonic() + PATIENCE
        self.stopping.set()
        self.pool.shutdown()
        for person in self.people:
            person.result()

    def keeps_working(self, answers=15):
        enough = len(self.answers) + answers
        eventually(lambda: len(self.answers) >= enough or any(one.done() for one in self.people))

    def send(self, name, path, body=None):
        headers = {"Authorization": f"Token {self.stack.tokens[name]}"}
        while not self.deadline or time.monotonic() < self.deadline:
            try:
                reply = requests.post(
                    f"{self.stack.api}/{path}", json=body, headers=headers, timeout=PATIENCE
                )
                self.statuses[reply.status_code] += 1
                if reply.status_code < 500:
                    return reply
            except requests.RequestException:
                self.statuses["unreachable"] += 1
            time.sleep(0.2)
        raise AssertionError(f"{path} was never acknowledged")

    def annotate(self, name):
        draw, served = random.Random(name), None
        while not self.stopping.wait(self.pause):
            if served is None:
                reply = self.send(name, "next/")
                served = reply.json() if reply.status_code == 200 else None
                continue
            item, label, key = served["item"]["id"], draw.choice(LABELS), uuid.uuid4().hex
            reply = self.send(name, "answers/", {"item": item, "labels": [label], "key": key})
            assert reply.ok, reply.text
            self.answers[key] = [name, item, label]
            served = reply.json()["next"]

    def curate(self, name):
        while not self.stopping.wait(self.pause * 2):
            reply = self.send(name, "queue/", {})
            assert reply.ok, reply.text
            for case in reply.json()["cases"]:
                item, key = case["item"]["id"], uuid.uuid4().hex
                reply = self.send(
                    name, "decisions/", {"item": item, "labels": ["Nature"], "key": key}
                )
                assert reply.ok, reply.text
                self.decisions[key] = [name, item, "Nature"]

    def assert_nothing_lost_or_doubled(self):
        stored = self.stack.python(f"""
            from annotation.answers.values import key_to_json
            from goldstandard.models import Decision
            project = Project.objects.get(slug="{self.stack.slug}")
            question, answered = project.codebook.question(), project.items.exclude(answer_count=0)
            saves = Revision.objects.filter(member__project=project)
            saves = saves.values_list("key", "member__name", "assignment__item", "answers")
            decisions = Decision.objects.filter(project=project).values_list(
                "key", "author__name", "item", "item__golds__value__key")
            print(json.dumps(dict(
                answers=[[key, [who, item, *key_to_json(question, keys["1"])]]
                         for key, who, item, keys in saves],
                decisions=[[key, [who, item, *key_to_json(question, gold)]]
                           for key, who, item, gold in decisions],
                counts=dict(answered.values_list("id", "answer_count")),
            )))
        """)
        assert sorted(map(tuple, stored["answers"])) == sorted(self.answers.items())
        assert sorted(map(tuple, stored["decisions"])) == sorted(self.decisions.items())
        assert stored["counts"] == Counter(str(item) for _, item, _ in self.answers.values())
        assert max(stored["counts"].values()) == 2

    def assert_report_catches_up(self):
        eventually(lambda: self.stack.report_job()["state"] == "done")
        by_worker = self.stack.get("report/").json()
        afresh = self.stack.python(f"""
            from django.core.management import call_command
            call_command("report", "{self.stack.slug}", "--json")
        """)
        assert by_worker["answers"] > 0
        assert (by_worker["answers"], by_worker["alpha"]) == (afresh["answers"], afresh["alpha"])

    def assert_all_is_well(self):
        self.assert_nothing_lost_or_doubled()
        self.assert_report_catches_up()
        print(
            f"{len(self.answers)} answers, {len(self.decisions)} decisions, {dict(self.statuses)}"
        )
