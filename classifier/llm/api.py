"""The calls about language models."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView, RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.errors import InputError
from annotation.models import Role
from annotation.web.api import ProjectAPIView, validated
from classifier.llm import consents, endpoints, prompts, provenance, runs, shapes, split
from classifier.llm.trial import try_call
from classifier.llm.tuning import Tuning
from classifier.models import Prompt, Run


class InstallationView(APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        endpoints.check_may_set(request.user)


class Addresses(InstallationView):
    @extend_schema(responses=shapes.LlmAddress(many=True))
    def get(self, request: Request) -> Response:
        """The installation's addresses of language models. No call gives their keys."""
        return Response(shapes.LlmAddress(endpoints.addresses(), many=True).data)

    @extend_schema(request=shapes.LlmAddress, responses={201: shapes.LlmAddress})
    def post(self, request: Request) -> Response:
        """Add an OpenAI-compatible address. One that is there already gets this key, or none."""
        address = endpoints.set_address(**validated(shapes.LlmAddress, request.data))
        return Response(shapes.LlmAddress(address).data, 201)


class OneAddress(InstallationView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, address_id: int) -> Response:
        """Forget an address and its key."""
        endpoints.remove_address(address_id)
        return Response(status=204)


class TestCallMixin:
    @extend_schema(request=shapes.LlmTrial, responses=shapes.LlmTrial)
    def post(self, request: Request, **_: str) -> Response:
        """Send a model one made-up sentence, and say what came of it."""
        sent = validated(shapes.LlmTrial, request.data)
        address = endpoints.find_address(sent.get("url", ""))
        return Response(try_call(address, sent["model"])._asdict())


class AddressTest(TestCallMixin, InstallationView):
    pass


class AdminView(ProjectAPIView):
    role = Role.ADMIN

    def prompt(self, id: int) -> Prompt:
        return get_object_or_404(self.project.prompts, pk=id)

    def run(self, id: int) -> Run:
        return get_object_or_404(runs.runs_of(self.project), pk=id)


class ProjectTest(TestCallMixin, AdminView):
    pass


class Status(AdminView):
    @extend_schema(responses=shapes.LlmStatus)
    def get(self, request: Request, slug: str) -> Response:
        """Where texts could go, what has been agreed, and the sizes of the two parts."""
        project = self.project
        parts = split.latest_parts(project) or dict.fromkeys(["tuning", "validation"])
        status = {
            "addresses": [
                {
                    "url": one.url,
                    "notice": consents.describe_sending(one),
                    "agreed": consents.has_agreed(project, one.url),
                }
                for one in endpoints.addresses()
            ],
            "consents": project.llm_consents.order_by("id"),
            "scored_on_sealed": provenance.scored_on_sealed(project),
        }
        return Response(shapes.LlmStatus(status | parts).data)


class Consents(AdminView):
    @extend_schema(request=shapes.LlmConsent, responses={201: shapes.LlmConsent})
    def post(self, request: Request, slug: str) -> Response:
        """Agree that the project's texts may go to this address."""
        consent = consents.agree(self.member, validated(shapes.LlmConsent, request.data)["url"])
        return Response(shapes.LlmConsent(consent).data, 201)


class OneConsent(AdminView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, consent_id: int) -> Response:
        """Take an agreement back. The runs that send to its address pause."""
        consents.withdraw(self.member, get_object_or_404(self.project.llm_consents, pk=consent_id))
        return Response(status=204)


class PromptView(AdminView):
    serializer_class = shapes.PromptVersion
    queryset = Prompt.objects.none()
    lookup_url_kwarg = "prompt_id"

    def get_queryset(self) -> QuerySet[Prompt]:
        return self.project.prompts.all()


class Prompts(PromptView, ListAPIView):
    """The versions of the project's language models."""

    @extend_schema(
        request=shapes.NewPrompt, responses={200: shapes.PromptVersion, 201: shapes.PromptVersion}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Save a version under today's codebook. If the same one exists, that is given."""
        sent = validated(shapes.NewPrompt, request.data)
        prompt, is_new = prompts.save_version(self.project, sent.pop("name"), sent, by=self.member)
        return Response(shapes.PromptVersion(prompt).data, 201 if is_new else 200)


class OnePrompt(PromptView, RetrieveAPIView):
    """One version, with its prompt and settings."""


class Estimate(AdminView):
    @extend_schema(parameters=[shapes.LlmPlan], responses={200: shapes.LlmEstimate, 202: None})
    def get(self, request: Request, slug: str, prompt_id: int) -> Response:
        """How many calls a run would make, and about how many tokens they would use.

        For a large project it answers 202, with no body, until a worker has first counted.
        """
        prompt = self.prompt(prompt_id)
        plan = runs.Plan(**validated(shapes.LlmPlan, request.query_params))
        expected, updating = runs.latest_estimate(prompt, plan)
        if expected is None:
            return Response(status=202)
        return Response(shapes.LlmEstimate(expected._asdict() | {"updating": updating}).data)


class TuningView(AdminView):
    def listing(self, tuning: Tuning, versions: list[Prompt], ids: list[int], reveal: bool) -> Any:
        rows = tuning.show(self.member, versions, ids, reveal=reveal)
        return {"items": rows, "hidden": len(ids) - len(rows)}


class Errors(TuningView):
    @extend_schema(parameters=[shapes.TuningQuery], responses=shapes.TuningErrors)
    def get(self, request: Request, slug: str, prompt_id: int) -> Response:
        """The version's scores and errors on the tuning part. You count as having seen those."""
        prompt, tuning = self.prompt(prompt_id), Tuning(self.project)
        asked = validated(shapes.TuningQuery, request.query_params)
        listing = self.listing(tuning, [prompt], tuning.errors(prompt), asked["reveal"])
        return Response({"scores": tuning.summary(prompt)} | listing)


class Comparison(TuningView):
    @extend_schema(parameters=[shapes.ComparisonQuery], responses=shapes.TuningComparison)
    def get(self, request: Request, slug: str, prompt_id: int) -> Response:
        """Two versions on the same tuning items, and the items on which their scores differ."""
        prompt, asked = (
            self.prompt(prompt_id),
            validated(shapes.ComparisonQuery, request.query_params),
        )
        other, tuning = self.prompt(asked["other"]), Tuning(self.project)
        scores, ids = tuning.compare(prompt, other)
        return Response(
            {"scores": scores} | self.listing(tuning, [prompt, other], ids, asked["reveal"])
        )


class RunView(AdminView):
    serializer_class = shapes.LlmRun
    queryset = Run.objects.none()
    lookup_url_kwarg = "run_id"

    def get_queryset(self) -> QuerySet[Run]:
        return runs.runs_of(self.project)


class Runs(RunView, ListAPIView):
    """The project's runs of language models."""

    @extend_schema(request=shapes.NewLlmRun, responses={201: shapes.LlmRun})
    def post(self, request: Request, slug: str) -> Response:
        """Have a worker ask about the items that have no reply. The project must have agreed."""
        sent = validated(shapes.NewLlmRun, request.data)
        id, url = sent.pop("prompt"), sent.pop("url", "")
        if not (prompt := self.project.prompts.filter(pk=id).first()):
            raise InputError(f"This project has no prompt {id}.", field="prompt")
        run = runs.start(self.member, prompt, runs.Plan(**sent), url=url)
        return Response(shapes.LlmRun(run).data, 201)


class OneRun(RunView, RetrieveAPIView):
    """One run, and how far it is."""


class Pause(AdminView):
    @extend_schema(request=None, responses=shapes.LlmRun)
    def post(self, request: Request, slug: str, run_id: int) -> Response:
        """Send nothing more. Replies that are on their way are still stored."""
        runs.pause(self.member, run := self.run(run_id))
        return Response(shapes.LlmRun(run).data)


class Resume(AdminView):
    @extend_schema(request=shapes.LlmResumption, responses=shapes.LlmRun)
    def post(self, request: Request, slug: str, run_id: int) -> Response:
        """Go on with a paused run."""
        run = self.run(run_id)
        runs.resume(self.member, run, **validated(shapes.LlmResumption, request.data))
        return Response(shapes.LlmRun(run).data)
