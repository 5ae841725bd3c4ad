"""A language model's run that lasts as long as the faults, against a stand-in on loopback."""

import itertools
import threading

from tests.classifier.llm.stand_in import StandIn, completion
from tests.installation import eventually

AT_ONCE = 2
SECONDS_A_CALL = 1
ANSWERS = {"relevant": "Yes", "frames": ["Economy"], "sources": 1, "claims": [], "note": None}


class ModelRun(StandIn):
    """Each reply has a number of its own as its reason, which tells it from a second one."""

    def __init__(self, stack, *, items):
        super().__init__(self.reply)
        self.stack, self.items = stack, items
        self.hurries, self.numbers = threading.Event(), itertools.count()
        # By its reason, the text that each reply was about.
        self.sent = {}
        # By text, the reason that was first seen stored, and how many calls had come by then.
        self.seen = {}
        self.id = stack.python(f"""
            from classifier.llm import consents, endpoints, prompts, runs
            admin = Member.objects.get(project__slug="{stack.slug}", name="admin0")
            consents.agree(admin, endpoints.set_address("{self.url}", "a-key").url)
            prompt = prompts.save_version(admin.project, "gpt", dict(model="small"), by=admin)[0]
            plan = runs.Plan(part="all", limit={items}, at_once={AT_ONCE})
            print(runs.start(admin, prompt, plan, url="{self.url}").pk)
        """)

    def reply(self, call):
        self.hurries.wait(SECONDS_A_CALL)
        reason = str(next(self.numbers))
        self.sent[reason] = call.text
        return completion({"reason": reason} | ANSWERS)

    def keeps_working(self):
        """Wait for one more stored reply, so that the next fault meets the run at work."""
        enough = min(len(self.note_stored()) + 1, self.items)
        eventually(lambda: len(self.note_stored()) >= enough, seconds=600, pause=0.5)

    def note_stored(self):
        stored = self.stack.python(f"""
            from classifier.models import Reply
            replies = Reply.objects.filter(run={self.id}, failure="")
            print(json.dumps(list(replies.values_list("item__text", "reason"))))
        """)
        for text, reason in stored:
            self.seen.setdefault(text, (reason, len(self.calls)))
        return stored

    def assert_no_reply_lost_or_doubled(self):
        self.hurries.set()

        def run():
            return self.stack.get(f"llm/runs/{self.id}/").json()

        eventually(lambda: run()["state"] != "running", seconds=900, pause=0.5)
        ended, stored = run(), self.note_stored()
        assert (ended["state"], ended["answered"], ended["failed"]) == ("done", self.items, 0)
        assert sorted(stored) == sorted([text, reason] for text, (reason, _) in self.seen.items())
        assert len(stored) == self.items
        assert all(self.sent[reason] == text for text, reason in stored)
        last_asked = {text: number for number, text in enumerate(self.texts)}
        assert all(last_asked[text] < calls for text, (_, calls) in self.seen.items())
        predicted = self.stack.python(f"""
            from classifier.models import Prediction
            own = Prediction.objects.filter(item__project__slug="{self.stack.slug}")
            own = own.filter(predictor__name="gpt", predictor__question=1)
            print(json.dumps(list(own.values_list("item__text", flat=True))))
        """)
        assert sorted(predicted) == sorted(self.seen)
        print(f"{len(stored)} replies of a model from {len(self.calls)} calls")
