"""Starting, pausing and resuming runs, and what one would cost."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Avg, F, QuerySet
from django.utils import timezone

from annotation import audit, clock
from annotation.db.locks import locked
from annotation.errors import ConflictError, InputError
from annotation.jobs.due import find_job, want
from annotation.models import Job, Member, Project
from classifier.llm import consents, split
from classifier.llm.endpoints import Address, find_address
from classifier.llm.item_messages import MessageWriter, estimate_tokens
from classifier.llm.prompts import check_limits
from classifier.models import Prompt, Reply, Run, Task
from classifier.raters.versions import check_trainable
from classifier.tasks.corpus_figures import Json, compute_waiting, read_figures

JOB = "llm"
LIMITS = {
    "limit": (1, 10**9),
    "repeats": (1, 10),
    "cap": (1, 10**15),
    "at_once": (1, 128),
    "timeout": (1, 3_600),
}
# A command that has shown no sign of life for this long was killed.
COMMAND_SILENCE = timedelta(seconds=30)
ESTIMATED_FROM = 100
# Until a version has replies of its own to go by.
TOKENS_OF_A_REASON, TOKENS_OF_AN_ANSWER = 50, 15
# A text's draw decides whether it is blind. Its remainder by a prime is unrelated to that.
_SHUFFLED = F("fingerprint") % 1_000_003


@dataclass(frozen=True)
class Plan:
    """What a run is to do. The fields are those of `Run`."""

    part: str = Run.Part.TUNING
    limit: int | None = None
    repeats: int = 1
    cap: int | None = None
    at_once: int = 32
    timeout: float = 120


class Estimate(NamedTuple):
    items: int
    # Those that have no stored reply.
    calls: int
    prompt_tokens: int
    reply_tokens: int
    # What one call could use at worst. A lower cap would let none go.
    least_cap: int

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens

    @property
    def suggested_cap(self) -> int:
        return -(-(2 * self.tokens + 2 * self.least_cap) // 1_000) * 1_000


def runs_of(project: Project) -> QuerySet[Run]:
    return Run.objects.filter(prompt__project=project).select_related("prompt")


def missing_calls(prompt: Prompt, plan: Plan | Run) -> tuple[int, list[tuple[int, int]]]:
    """Return how many items a run is about, and the (item id, repeat) pairs that have no reply.

    The items come in one seeded order, so any first part of a run is a random sample.
    """
    items = split.items_of(prompt.project, plan.part).order_by(_SHUFFLED, "id")
    ids = list(items.values_list("id", flat=True)[: plan.limit])
    stored = prompt.replies.filter(repeat__lt=plan.repeats).exclude(failure__in=Reply.ASKED_AGAIN)
    done = set(stored.values_list("item", "repeat"))
    calls = ((id, repeat) for repeat in range(plan.repeats) for id in ids)
    return len(ids), [call for call in calls if call not in done]


def check_plan(project: Project, plan: Plan) -> None:
    """Refuse a plan with a number out of range, or with no items."""
    check_limits(asdict(plan), LIMITS)
    check_trainable(project)
    split.deal(project)
    if not split.items_of(project, plan.part).exists():
        empty = Run.Part(plan.part).label
        raise InputError(f"People have coded too few items: {empty} is empty.", field="part")


def estimate(prompt: Prompt, plan: Plan) -> Estimate:
    """Check a plan, and return the calls that it needs and about how many tokens they will use."""
    check_plan(prompt.project, plan)
    items, calls = missing_calls(prompt, plan)
    sample = MessageWriter(prompt).about([id for id, _ in calls[:ESTIMATED_FROM]])
    sizes = [estimate_tokens(one.messages) for one in sample] or [0]
    latest = prompt.replies.filter(id__in=prompt.replies.values("id")[:ESTIMATED_FROM])
    guess = TOKENS_OF_A_REASON + TOKENS_OF_AN_ANSWER * len(prompt.codebook.in_use)
    written = latest.aggregate(mean=Avg("reply_tokens"))["mean"] or min(guess, prompt.max_tokens)
    return Estimate(
        items,
        len(calls),
        round(len(calls) * sum(sizes) / len(sizes)),
        round(len(calls) * written),
        sizes[0] + prompt.max_tokens,
    )


def latest_estimate(prompt: Prompt, plan: Plan) -> tuple[Estimate | None, bool]:
    """Return the estimate, unless a worker has yet to make it, and whether another is coming."""
    check_limits(asdict(plan), LIMITS)
    request = {
        "prompt": prompt.pk,
        "part": plan.part,
        "limit": plan.limit or 0,
        "repeats": plan.repeats,
    }
    found, updating = read_figures(
        prompt.project, Task.Kind.LLM_ESTIMATE, _estimate_as_json, request
    )
    return Estimate(**found) if found else None, updating


def estimate_job(job: Job) -> None:
    compute_waiting(job, _estimate_as_json)


def _estimate_as_json(project: Project, request: Json) -> Json:
    plan = Plan(request["part"], request["limit"] or None, request["repeats"])
    return estimate(project.prompts.get(pk=request["prompt"]), plan)._asdict()


def check_cap(plan: Plan, expected: Estimate) -> None:
    if expected.calls and plan.cap and plan.cap < expected.least_cap:
        message = f"The cap must allow for one call, which may use {expected.least_cap:,} tokens."
        raise InputError(message, field="cap")


def start(member: Member, prompt: Prompt, plan: Plan, *, url: str = "") -> Run:
    """Have a worker make the plan's calls, to an address to which the project has agreed."""
    address = find_address(url)
    consents.check_agreed(member.project, address)
    if expected := latest_estimate(prompt, plan)[0]:
        check_cap(plan, expected)
    else:
        # The run itself pauses if its cap allows no call.
        check_plan(prompt.project, plan)
    with locked(member.project):
        _check_none_running(prompt)
        run = _create(prompt, plan, address, by=member)
        want(member.project, JOB, run=run.pk)
    return run


def start_here(prompt: Prompt, plan: Plan, address: Address) -> Run:
    """Return a run for a command to work on. The caller holds `one_run_at_a_time`."""
    with locked(prompt.project):
        _running(prompt).update(state=Run.State.PAUSED, note="A command took over.")
        run = _create(prompt, plan, address, by=None)
        run.command_seen_at = timezone.now()
        run.save(update_fields=["command_seen_at"])
    return run


def pause(member: Member, run: Run) -> None:
    """Send nothing more. Replies that are on their way are still stored."""
    with locked(member.project):
        if _running(run.prompt).filter(pk=run.pk).update(state=Run.State.PAUSED, note=""):
            audit.record(member.project, "models", f"Paused the run of {run.prompt}.", by=member)
    run.refresh_from_db()


def resume(member: Member, run: Run, *, cap: int | None = None) -> None:
    """Have a worker go on with a run, under a new cap if one is given."""
    project = member.project
    check_limits({"cap": cap}, {"cap": LIMITS["cap"]})
    consents.check_agreed(project, find_address(run.url))
    with locked(project):
        run.refresh_from_db()
        if state_of(run) != Run.State.PAUSED:
            return
        _check_none_running(run.prompt)
        run.cap = cap or run.cap
        if run.cap and run.cap <= run.tokens + run.prompt.max_tokens:
            message = f"This run has used {run.tokens:,} tokens: it needs a higher cap to go on."
            raise InputError(message, field="cap")
        run.state, run.note, run.command_seen_at = Run.State.RUNNING, "", None
        run.save(update_fields=["cap", "state", "note", "command_seen_at"])
        audit.record(project, "models", f"Resumed the run of {run.prompt}.", by=member)
        want(project, JOB, run=run.pk)
        # It may have been backing off from an outage.
        project.jobs.filter(kind=JOB, arguments__run=run.pk).update(not_before=None)


def state_of(run: Run) -> str:
    """Return its state. It has paused if its command was killed, or it came in an archive."""
    if run.state != Run.State.RUNNING:
        return run.state
    if run.command_seen_at:
        is_alive = clock.is_recent(run.command_seen_at, COMMAND_SILENCE)
    else:
        job = find_job(run.prompt.project, JOB, run=run.pk)
        is_alive = bool(job and job.is_behind)
    return Run.State.RUNNING if is_alive else Run.State.PAUSED


def _running(prompt: Prompt) -> QuerySet[Run]:
    return runs_of(prompt.project).filter(prompt__name=prompt.name, state=Run.State.RUNNING)


def _check_none_running(prompt: Prompt) -> None:
    for run in _running(prompt):
        if state_of(run) == Run.State.RUNNING:
            raise ConflictError(f"{run.prompt} is running already: wait for it, or pause it.")
    _running(prompt).update(state=Run.State.PAUSED)


def _create(prompt: Prompt, plan: Plan, address: Address, *, by: Member | None) -> Run:
    run = prompt.runs.create(url=address.url, author=by, **asdict(plan))
    detail = f"Ran {prompt} on {run.get_part_display()}, sending texts to {address.url}."
    audit.record(prompt.project, "models", detail, by=by)
    return run
