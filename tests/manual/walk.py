"""The study of docs/walkthrough.md: its commands as they stand, and its simulated people."""

import csv
import io
import random
import re
import shlex
import shutil
from pathlib import Path

from django.core.management import call_command

from annotation.accounts.users import account_named
from annotation.answers.saves import save_answer
from annotation.models import Item, Project
from annotation.web.access import member_for
from annotation.work.hands import next_items
from goldstandard.decisions.outcomes import decide
from tests.factories import api_client, make_member
from tests.needs import ROOT

PAGE = (ROOT / "docs" / "walkthrough.md").read_text(encoding="utf-8")
COMMANDS = [
    line for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL) for line in block.splitlines()
]
SLUG = "companies"
# What Ben takes for Finance until the codebook says otherwise.
DEAL = re.compile(r"deal|takeover|buys|merge|contract|bid|acqui|sale of|partner", re.IGNORECASE)


class Walk:
    """It works in the current folder, into which it copies the example's files."""

    def __init__(self):
        shutil.copytree(ROOT / "docs" / "example", Path.cwd(), dirs_exist_ok=True)
        with Path("simulated-answers.csv").open(newline="") as file:
            self.answers = {(row["id"], row["annotator"]): row for row in csv.DictReader(file)}
        self.left = list(COMMANDS)

    @property
    def project(self):
        return Project.objects.get(slug=SLUG)

    def member(self, name):
        return member_for(account_named(name), SLUG, "annotator")

    def run(self, *starts):
        """Run the page's commands that start with these words, and give what they print."""
        printed = io.StringIO()
        for start in starts:
            lines = [line for line in self.left if line.startswith(f"intercoder {start}")]
            assert lines, f"The page has no command {start}"
            for line in lines:
                self.left.remove(line)
                call_command(*shlex.split(line)[1:], stdout=printed, stderr=printed)
        return printed.getvalue()

    def prepare(self):
        self.run("create_project")
        # The same pilot in every run, so that the page's words fit its pictures.
        Project.objects.update(seed=1, notice="An example: the annotators are simulated.")
        random.seed(1)
        make_member(self.project, "admin", "admin")
        self.run(f"load {SLUG} headlines.csv", "add_member")

    def code(self, count, *, is_pilot=False):
        for name in "ada", "ben":
            member = self.member(name)
            hand = next_items(member)
            for _ in range(count):
                item = hand[0]["item"]
                answers = self._answers_of(name, item["key"])
                if is_pilot and name == "ben" and DEAL.search(item["text"]):
                    answers["topic"] = ["Finance"]
                hand = save_answer(member, item_id=item["id"], answers=answers).hand

    def revise_codebook(self):
        admin, address = api_client(self.member("admin")), f"/api/v1/projects/{SLUG}/codebook/"
        sheet = Path("codebook.csv")
        sheet.write_text(
            sheet.read_text().replace("or rivals.", "or rivals. Deals and takeovers belong here.")
        )
        with sheet.open("rb") as file:
            reply = admin.post(address, {"file": file}, format="multipart")
        assert reply.status_code in (200, 201), reply.data
        self.project.members.update(seen_version=self.project.version)

    def settle_disputes(self):
        """The simulated curator always sides with Ada."""
        admin = self.member("admin")
        for item in self.project.items.filter(state=Item.State.DISPUTED):
            decide(admin, item_id=item.pk, answers=self._answers_of("ada", item.key))

    def _answers_of(self, name, key):
        row = self.answers[key, name]
        return {
            question: [row[question]] for question in ("topic", "tone", "blame") if row[question]
        }
