import shlex
from argparse import ArgumentTypeError
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.errors import InputError
from annotation.progress import progress_bar
from classifier.llm import prompts, provenance, replies, runs
from classifier.llm.consents import describe_sending
from classifier.llm.endpoints import Address, find_address
from classifier.llm.run_loop import one_run_at_a_time, work_through
from classifier.llm.trial import try_call
from classifier.llm.tuning import Tuning
from classifier.models import Prompt, Run
from classifier.predictions.prediction_rows import update


class Command(IntercoderCommand):
    help = (
        "Have a language model code a project's items. This sends their texts to the address in "
        "INTERCODER_LLM_URL. Run again, it asks only about what is missing."
    )
    example = "intercoder llm study llama --model llama3.2 --on tuning"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="PROJECT")
        parser.add_argument("name", metavar="NAME", help="what the project calls this model")
        parser.add_argument(
            "--on", dest="part", choices=Run.Part.values, help="which items (tuning)"
        )
        parser.add_argument("--limit", type=int, metavar="N", help="a random sample of them")
        parser.add_argument("--repeats", type=int, metavar="N", help="ask N times, for stability")
        parser.add_argument("--cap", type=int, metavar="TOKENS", help="stop before using more")
        parser.add_argument(
            "--at-once", type=int, metavar="N", help="the most calls at a time (32)"
        )
        parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for a reply (120)")
        parser.add_argument("--url", default="", help="one of the installation's addresses")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--estimate", action="store_true", help="only count calls and tokens")
        instead.add_argument("--test", action="store_true", help="only send a made-up sentence")
        version = parser.add_argument_group("a change of these makes a new version")
        version.add_argument("--model", help="as its provider calls it")
        version.add_argument("--instructions", type=_read, metavar="FILE", help="a text file")
        version.add_argument("--nearest", type=int, metavar="N", help="gold examples to show (0)")
        version.add_argument("--temperature", type=float, help="(0)")
        version.add_argument("--max-tokens", type=int, metavar="N", help="of one reply (1000)")

    def handle(self, *, slug: str, name: str, url: str, **options: Any) -> None:
        project, address = project_named(slug), find_address(url)
        changes, plan = _given(prompts.Settings, options), runs.Plan(**_given(runs.Plan, options))
        if options["test"]:
            return self._test(address, prompts.settings_after(project, name, changes).model)
        runs.check_plan(project, plan)
        prompt = prompts.save_version(project, name, changes, by=None)[0]
        expected = runs.estimate(prompt, plan)
        runs.check_cap(plan, expected)
        summary = (
            f"{prompt}: {expected.items:,} items need {expected.calls:,} calls, "
            f"of about {expected.tokens:,} tokens in all."
        )
        if options["estimate"]:
            self.stdout.write(summary)
            return None
        refusal = f"{name} is running already: wait for it, or pause it on its page."
        with one_run_at_a_time(prompt, refusal=refusal):
            self.notice(f"{describe_sending(address)}\n{summary}")
            if earlier := replies.displaced_by(prompt):
                self.notice(f'"{name}" will stand for {prompt}. "{earlier}" keeps its labels.')
            self._run(runs.start_here(prompt, plan, address))
        return None

    def _test(self, address: Address, model: str) -> None:
        trial = try_call(address, model)
        if not trial.works:
            raise InputError(trial.message)
        self.stdout.write(trial.message)

    def _run(self, run: Run) -> None:
        try:
            with progress_bar() as progress:
                work_through(run, progress)
        except (InputError, KeyboardInterrupt) as error:
            update(run, state=Run.State.PAUSED, note=str(error))
            raise
        finally:
            self._report(run, run.prompt)
        if run.state != Run.State.DONE:
            raise InputError(run.note or "An admin has paused this run.")
        if run.part != Run.Part.TUNING and run.prompt.project.codebook.with_labels:
            verdict = ["trust", run.prompt.project.slug, "--model", run.prompt.name]
            self.notice(f"For the verdict, run: intercoder {shlex.join(verdict)}")

    def _report(self, run: Run, prompt: Prompt) -> None:
        if not run.calls_made and run.state != Run.State.DONE:
            return
        for adjustment in run.adjustments:
            self.notice(adjustment)
        self.stdout.write(
            f"{prompt} answered {run.answered:,} calls and failed on {run.failed:,}, "
            f"using {run.tokens:,} tokens."
        )
        for failure, count in provenance.count_failures(prompt).items():
            self.stdout.write(f"{failure}: {count:,} of this version's items.")
        for score in Tuning(prompt.project).summary(prompt) if run.part == Run.Part.TUNING else ():
            self.stdout.write(
                f"{score['question']}: {score['agreement']:.1%} agreement with people on "
                f"{score['items']:,} tuning items."
            )


def _given(kind: Any, options: dict[str, Any]) -> dict[str, Any]:
    return {one.name: options[one.name] for one in fields(kind) if options[one.name] is not None}


def _read(path: str) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            return file.read(prompts.MAX_INSTRUCTIONS * 2)
    except (OSError, UnicodeError):
        raise ArgumentTypeError(f"{path} is no text file in UTF-8") from None
