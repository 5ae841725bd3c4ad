"""How near a run comes to the rate that its server allows, and what it costs annotators.

python -m benchmarks.language_model [ITEMS]

A stand-in on loopback answers each call in 500 ms. A worker of `serve` makes 32 calls at once,
while a simulated annotator saves answers. A second run is killed halfway, and goes on by itself.
"""

import argparse
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from statistics import median, quantiles
from typing import Any

import httpx2
import psutil

from benchmarks.timing import installation

SECONDS, AT_ONCE, SAVES = 0.5, 32, 100


def time_saves(address: str, token: str, items: list[int]) -> str:
    times = []
    with httpx2.Client(headers={"Authorization": f"Token {token}"}, trust_env=False) as web:
        for item in items:
            started = time.perf_counter()
            web.post(address, json={"item": item, "labels": ["Sun"]}, timeout=60).raise_for_status()
            times.append(1_000 * (time.perf_counter() - started))
            time.sleep(0.1)
    ninth = quantiles(times, n=10)[-1]
    return f"median {median(times):.1f} ms, 90% within {ninth:.1f}, slowest {max(times):.0f}"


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
        waiting = iter(project.items.values_list("id", flat=True))
        token = issue_token(annotator.user, name="benchmark")

        def save_times() -> str:
            address = f"{running.url}/api/v1/projects/{project.slug}/answers/"
            # In this process, the annotator would wait for the stand-in's threads.
            with ProcessPoolExecutor(1, get_context("spawn")) as own:
                return own.submit(time_saves, address, token, [*islice(waiting, SAVES)]).result()

        def start(name: str) -> Run:
            prompt = prompts.save_version(project, name, {"model": "stand-in"}, by=admin)[0]
            return runs.start(admin, prompt, runs.Plan(part="all", at_once=AT_ONCE))

        def is_done(run: Run) -> bool:
            return Run.objects.filter(pk=run.pk, state=Run.State.DONE).exists()

        running = Installation(home)
        with StandIn(slowly) as server:
            try:
                consents.agree(admin, endpoints.set_address(server.url).url)
                running.serve()
                print("Saves before a run:", save_times())
                run = start("first")
                eventually(lambda: arrivals, seconds=300)
                print("Saves during a run:", save_times())
                assert not is_done(run), "The run ended before the saves: give it more items."
                eventually(lambda: is_done(run), seconds=300)
                rate = len(arrivals) / (arrivals[-1] + SECONDS - arrivals[0])
                share = rate * SECONDS / AT_ONCE
                print(f"{len(arrivals):,} calls: {rate:.1f} a second, {share:.1%} of the possible")
                print("Saves after it:", save_times())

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
