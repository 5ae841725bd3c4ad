"""Simulated annotators, students and curators, who send each save until it is acknowledged."""

import random
import re
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import requests

from tests.faults.model_run import ModelRun
from tests.faults.study import as_sent
from tests.installation import PATIENCE, eventually

# A student leaves after so many answers, and the next one comes in.
STUDENT_QUOTA = 12


class Crowd:
    def __init__(self, stack, *, pause=0.1, students=0, model_items=0):
        """So many `students` work at a time, and a language model is asked about `model_items`."""
        self.stack, self.study, self.pause = stack, stack.study, pause
        self.students, self.model_items = students, model_items
        self.answers, self.decisions, self.entered = {}, {}, []
        self.statuses = Counter()
        self.stopping = threading.Event()
        self.deadline = self.model = None

    def __enter__(self):
        work = {"annotator": self.annotate, "curator": self.curate}
        people = [
            (work[name.rstrip("0123456789")], name, partial(self.send, token=token))
            for name, token in self.stack.tokens.items()
            if name != "admin0"
        ]
        if self.students:
            people += [(self.attend, self.stack.open_class(quota=STUDENT_QUOTA))] * self.students
        if self.model_items:
            self.model = ModelRun(self.stack, items=self.model_items)
        self.pool = ThreadPoolExecutor(len(people))
        self.people = [self.pool.submit(*person) for person in people]
        try:
            self.keeps_working()
        except BaseException:
            self.stopping.set()
            raise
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
        if self.model:
            self.model.keeps_working()

    def try_once(self, request, *arguments, **options):
        """Return the reply, or None after a pause if the server or its database failed."""
        try:
            reply = request(*arguments, timeout=PATIENCE, **options)
            self.statuses[reply.status_code] += 1
            if reply.status_code < 500:
                return reply
        except requests.RequestException:
            self.statuses["unreachable"] += 1
        time.sleep(0.2)
        return None

    def insist(self, request, address, **options):
        while not self.deadline or time.monotonic() < self.deadline:
            if (reply := self.try_once(request, address, **options)) is not None:
                assert reply.ok, reply.text
                return reply
        raise AssertionError(f"{address} was never acknowledged")

    def send(self, path, body, *, token):
        headers = {"Authorization": f"Token {token}"}
        return self.insist(requests.post, f"{self.stack.api}/{path}", json=body, headers=headers)

    def annotate(self, name, send, *, waits_for_work=True):
        draw, served = random.Random(name), None
        while not self.stopping.wait(self.pause):
            if served is None:
                reply = send("next/", {})
                served = reply.json() if reply.status_code == 200 else None
                if served is None and not waits_for_work:
                    return
                continue
            item, given, key = served["item"]["id"], self.study.draw_answer(draw), uuid.uuid4().hex
            reply = send("answers/", {"item": item, self.study.field: given, "key": key})
            self.answers[key] = [name, item, given]
            served = reply.json()["next"]

    def attend(self, link):
        """Be one student after another, each with a browser of their own."""
        while not self.stopping.wait(self.pause):
            with requests.Session() as browser:
                if name := self.enter(browser, link):
                    self.entered.append(name)
                    self.annotate(name, self.page_of(browser), waits_for_work=False)

    def enter(self, browser, link):
        """Return a new student's name, unless there is no work or the entry got no reply."""
        page, name = self.try_once(browser.get, link), f"student {uuid.uuid4().hex}"
        if page is None or 'name="agrees"' not in page.text:
            return None
        form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
        form |= {"name": name, "agrees": "on"}
        reply = self.try_once(browser.post, link, data=form, allow_redirects=False)
        return name if reply is not None and reply.is_redirect else None

    def page_of(self, browser):
        """Return a function that calls the API as the annotator's screen does."""
        outboxes = self.insist(browser.get, f"{self.stack.url}/account/outboxes/").text
        usual = {"member": int(re.search(r'"member": (\d+)', outboxes)[1]), "ahead": 5}
        headers = {"X-CSRFToken": browser.cookies["csrftoken"]}
        return lambda path, body: self.insist(
            browser.post, f"{self.stack.api}/{path}", json=body | usual, headers=headers
        )

    def curate(self, name, send):
        while not self.stopping.wait(self.pause * 2):
            for case in send("queue/", {}).json()["cases"]:
                item, key = case["item"]["id"], uuid.uuid4().hex
                send(
                    "decisions/", {"item": item, self.study.field: self.study.decision, "key": key}
                )
                self.decisions[key] = [name, item, self.study.decision]

    def assert_nothing_lost_or_doubled(self):
        stored = self.stack.python(f"""
            from annotation.answers.reader import answer_keys, gold_keys
            from annotation.answers.values import keys_to_json
            from goldstandard.models import Decision
            project = Project.objects.get(slug="{self.stack.slug}")
            codebook, answered = project.codebook, project.items.exclude(answer_count=0)
            saves = list(Revision.objects.filter(member__project=project).values_list(
                "key", "member__name", "assignment__item", "answers", "assignment"))
            standing = answer_keys([save[-1] for save in saves])
            decisions = list(Decision.objects.filter(project=project).values_list(
                "key", "author__name", "item"))
            gold = gold_keys([decision[-1] for decision in decisions])
            print(json.dumps(dict(
                history=[[*save, keys_to_json(codebook, keys)] for *save, keys, _ in saves],
                answers=[[*save, keys_to_json(codebook, standing[id])] for *save, _, id in saves],
                decisions=[[*one, keys_to_json(codebook, gold[one[-1]])] for one in decisions],
                counts=dict(answered.values_list("id", "answer_count")),
                answered=dict(project.members.exclude(answered=0).values_list("name", "answered")),
                students=list(project.members.exclude(worker=None).values_list("name", flat=True)),
            )))
        """)
        for kind, acknowledged in (
            ("history", self.answers),
            ("answers", self.answers),
            ("decisions", self.decisions),
        ):
            found = {key: [who, item, as_sent(given)] for key, who, item, given in stored[kind]}
            assert (len(stored[kind]), found) == (len(acknowledged), acknowledged), kind
        assert stored["counts"] == Counter(str(item) for _, item, _ in self.answers.values())
        assert max(stored["counts"].values()) == 2
        assert stored["answered"] == Counter(who for who, _, _ in self.answers.values())
        assert bool(self.entered) == bool(self.students)
        assert set(self.entered) <= set(stored["students"])
        assert all(stored["answered"].get(name, 0) <= STUDENT_QUOTA for name in self.entered)
        if self.model:
            with self.model:
                self.model.assert_no_reply_lost_or_doubled()

    def assert_report_catches_up(self):
        eventually(lambda: self.stack.report_job()["state"] == "done")
        by_worker = self.stack.get("report/").json()
        afresh = self.stack.python(f"""
            from django.core.management import call_command
            call_command("report", "{self.stack.slug}", "--json")
        """)
        assert all(answers > 0 for answers, _ in _figures(by_worker))
        assert _figures(by_worker) == _figures(afresh)

    def assert_all_is_well(self):
        self.assert_nothing_lost_or_doubled()
        self.assert_report_catches_up()
        print(
            f"{len(self.answers)} answers, {len(self.decisions)} decisions, "
            f"{len(self.entered)} students, {dict(self.statuses)}"
        )

    def assert_every_call_succeeded(self):
        # Only a student's entry is answered with a redirect.
        assert set(self.statuses) <= {200, 201, 204, *[302] * bool(self.students)}


def _figures(report):
    each = report.get("questions", {"": report}).values()
    return [(one["answers"], one["alpha"]) for one in each]
