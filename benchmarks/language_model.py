"""How near a run comes to the rate that its server allows, and what it costs annotators.

python -m benchmarks.language_model [ITEMS]

A stand-in on loopback answers each call in 500 ms. A worker of `serve` makes 32 calls at once,
while a simulated annotator saves answers. A second run is killed halfway, and goes on by itself.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from statistics import median
from typing import Any

import httpx2
import psutil

from benchmarks.timing import installation

SECONDS, AT_ONCE = 0.5, 32


def measure(items: int) -> None:
    with installation() as home:
        from annotation.accounts.tokens import issue_token
        from classifier.llm import consents, endpoints, prompts, runs
        from classifier.models import Run
        from tests.classifier.llm.stand_in import StandIn, by_keyword
        from tests.classifier.llm.study import make_weather
        from tests.factories import make_member
        from tests.installation import Installation, eventually

        arrivals: list[float] = []

        def slowly(call: Any) -> Any:
            arrivals.append(time.monotonic())
            time.sleep(SECONDS)
            return by_keyword(call)

        project = make_weather(items)
        admin, annotator = make_member(project, "ada", "admin"), make_member(project, "ann")
        assert annotator.user
        project.jobs.all().delete()
        project.model_options.create(retrain=False)
        waiting, token = iter(project.items.all()), issue_token(annotator.user, name="benchmark")
        web = httpx2.Client(
            headers={"Authorization": f"Token {token}"}, trust_env=False, timeout=60
        )

        def save_times(until: Callable[[list[float]], bool]) -> str:
            times: list[float] = []
            while not until(times) and (item := next(waiting, None)):
                started = time.perf_counter()
                web.post("answers/", json={"item": item.pk, "labels": ["Sun"]}).raise_for_status()
                times.append(1_000 * (time.perf_counter() - started))
                time.sleep(0.1)
            return f"median {median(times):.1f} ms, slowest {max(times):.0f} ms of {len(times)}"

        def start(name: str) -> Run:
            prompt = prompts.save_version(project, name, {"model": "stand-in"}, by=admin)[0]
            return runs.start(admin, prompt, runs.Plan(part="all", at_once=AT_ONCE))

        def is_done(run: Run) -> bool:
            return Run.objects.filter(pk=run.pk, state=Run.State.DONE).exists()

        running = Installation(home)
        with StandIn(slowly) as server:
            try:
                consents.agree(admin, endpoints.set_address(server.url).url)
                web.base_url = f"{running.serve().url}/api/v1/projects/{project.slug}/"
                print("Saves with no run:", save_times(lambda times: len(times) == 60))
                run = start("first")
                eventually(lambda: arrivals, seconds=300)
                print("Saves during a run:", save_times(lambda _: is_done(run)))
                eventually(lambda: is_done(run), seconds=300)
                rate = len(arrivals) / (arrivals[-1] + SECONDS - arrivals[0])
                share = rate * SECONDS / AT_ONCE
                print(f"{len(arrivals):,} calls: {rate:.1f} a second, {share:.1%} of the possible")

                server.calls.clear()
                run = start("second")
                eventually(lambda: len(server.calls) > items / 2, seconds=300)
                for child in psutil.Process(running.server.pid).children(recursive=True):
                    child.kill()
                stored = set(run.replies.values_list("item__text", flat=True))
                eventually(lambda: is_done(run), seconds=300)
                twice = {text for text, count in Counter(server.texts).items() if count > 1}
                print(
                    f"After a kill: {run.replies.count():,} replies; {len(twice)} calls were made "
                    f"again, {len(twice & stored)} of them for a stored reply"
                )
            finally:
                running.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=int, nargs="?", default=1_600)
    measure(parser.parse_args().items)
