"""A whole running installation with a project, on one machine or as docker-compose.yml has it."""

import itertools
from contextlib import contextmanager, suppress

import psutil
import requests
import yaml

from tests.faults.shell import Shell
from tests.faults.study import ONE_QUESTION
from tests.installation import PATIENCE, Installation, eventually, has_ended
from tests.needs import ROOT
from tests.services import free_port

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


class Stack:
    def __init__(self, folder, **variables):
        # A killed worker's job waits for its lease to run out.
        variables |= {"INTERCODER_JOB_LEASE_SECONDS": "3"}
        self.folder, self.variables, self.port = folder, variables, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.numbers = itertools.count()
        self.main = Installation(folder / "home", **variables)

    def python(self, code):
        """Run code against the installation's database, and give the JSON that it prints."""
        return self.shell.run(code)

    def set_up(self, *, items, annotators, curators, trains=True, study=ONE_QUESTION):
        """Make a new project with its team. Calls and checks are about that one from now on."""
        self.slug, self.study = f"study{next(self.numbers)}", study
        self.api = f"{self.url}/api/v1/projects/{self.slug}"
        self.tokens = self.python(f"""
            from annotation.accounts.tokens import issue_token
            from classifier.models import ModelOptions
            from django.db import transaction
            from tests.factories import make_member, make_project
            with transaction.atomic():
                project = make_project("{self.slug}", items={items}, codebook={study.codebook!r})
                ModelOptions.objects.create(project=project, question=1, retrain={trains})
            roles = {{"annotator": {annotators}, "curator": {curators}, "admin": 1}}
            team = [make_member(project, f"{{role}}{{n}}", role)
                    for role, count in roles.items() for n in range(count)]
            print(json.dumps({{one.name: issue_token(one.user, name="test") for one in team}}))
        """)
        return self

    def open_class(self, *, quota):
        """Return the address by which students come in."""
        return self.url + self.python(f"""
            from annotation.crowd.addresses import entry_path
            from annotation.crowd.crowds import create_crowd
            admin = Member.objects.get(project__slug="{self.slug}", name="admin0")
            terms = dict(name="Class", consent="We store answers.", quota={quota}, places=10_000)
            print(json.dumps(entry_path(create_crowd(admin, source="class", **terms).link)))
        """)

    def stop(self):
        self.main.stop()

    def is_up(self):
        try:
            return requests.get(f"{self.url}/accounts/login/", timeout=10).ok
        except requests.RequestException:
            return False

    def get(self, path):
        headers = {"Authorization": f"Token {self.tokens['admin0']}"}
        return requests.get(f"{self.api}/{path}", headers=headers, timeout=PATIENCE)

    def report_job(self):
        return next(job for job in self.get("jobs/").json()["results"] if job["kind"] == "report")


@contextmanager
def running(stack):
    stack.start()
    try:
        stack.shell = Shell(stack.main)
        eventually(stack.is_up)
        yield stack
    finally:
        stack.stop()


class OneMachine(Stack):
    def __init__(self, folder):
        super().__init__(folder)
        self.main.migrated()

    def start(self):
        self.main.serve(port=self.port)

    def kill_web(self):
        self.main.server.kill()
        self.main.server.wait()
        self.start()

    def kill_worker(self, *, of_calls=False):
        """It runs all queues. The server starts another by itself."""
        for worker in eventually(psutil.Process(self.main.server.pid).children):
            worker.kill()


class ScaledOut(Stack):
    """Each service has a data folder of its own, since they may share no disk."""

    def start(self):
        self.services = {}
        for name, service in COMPOSE.items():
            if "build" in service:
                self.services[name] = Installation(self.folder / name, **self.variables)
                self.start_service(name)

    def start_service(self, name):
        here = {"0.0.0.0": "127.0.0.1", "8000": self.port}
        program, *arguments = (here.get(word, word) for word in COMPOSE[name]["command"])
        self.services[name].start(*arguments, module=program)

    def stop(self):
        super().stop()
        for name in self.services:
            self.kill(name)

    def kill(self, name):
        """As when its container dies."""
        process = self.services[name].processes.pop()
        assert process.poll() is None, f"{name} had ended by itself"
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.wait()
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        eventually(lambda: all(map(has_ended, children)), pause=0.02)

    def kill_web(self):
        self.kill("web")
        self.start_service("web")
        eventually(self.is_up)

    def kill_worker(self, *, of_calls=False):
        for name in ("reports", "training", *["calls"] * of_calls):
            self.kill(name)
            self.start_service(name)
