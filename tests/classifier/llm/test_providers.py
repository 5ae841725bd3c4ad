"""Each way in which a provider is known to differ or fail, played by a stand-in."""

import json
import time
from dataclasses import replace

import pytest

from annotation.errors import InputError
from classifier.llm import caller
from classifier.llm.dialect import Dialect
from classifier.llm.endpoints import Address
from classifier.llm.trial import try_call
from classifier.models import Prompt, Reply, Run
from tests.classifier.llm.stand_in import HANG, Response, StandIn, by_keyword, completion, error
from tests.classifier.llm.study import KEY, WEATHER, llm, make_weather, predictions

pytestmark = pytest.mark.django_db
GOOD = {"reason": "", "label": "Sun"}


def failures():
    return dict(Reply.objects.exclude(failure="").values_list("item__text", "failure"))


def test_a_request_has_only_what_every_provider_takes(server):
    make_weather(2, codebook=WEATHER | {"multiple": True})
    llm("--temperature", "0.7")
    first, second = server.calls
    # Ollama reads no other limit, and vLLM would take the sampling from the model's files.
    assert first.body.keys() - {"model", "messages", "response_format"} == {
        *("max_tokens", "temperature", "top_p")
    }
    strict = first.body["response_format"]["json_schema"]
    assert strict["strict"]
    assert strict["schema"] == {
        "type": "object",
        "properties": {
            "reason": {"type": "string"},
            "label": {"type": "array", "items": {"type": "string", "enum": ["Rain", "Sun"]}},
        },
        "required": ["reason", "label"],
        "additionalProperties": False,
    }
    # Providers cache what requests begin with.
    assert first.system == second.system


def test_openrouter_is_told_to_keep_the_schema_and_the_whole_prompt():
    prompt = Prompt(model="m", temperature=0, max_tokens=50, schema="{}")
    body = Dialect().request(prompt, [], "openrouter.ai")
    assert (body["provider"], body["transforms"]) == ({"require_parameters": True}, [])


def test_rejected_parameters_are_found_once_and_recorded(server):
    def reasoning_model(call):
        for name in ("max_tokens", "temperature"):
            if name in call.body:
                return error(400, f"Unsupported parameter: '{name}'.", param=name)
        return by_keyword(call)

    server.respond, project = reasoning_model, make_weather(5)
    printed = llm()
    assert len(server.calls) == 2 + 5
    assert server.calls[-1].body["max_completion_tokens"] == 1000
    assert "The server rejected temperature" in printed
    assert len(Run.objects.get().adjustments) == 2
    assert len(predictions(project)) == 5


@pytest.mark.parametrize(("rejected", "calls"), [("enum", 1), ("json_schema", 2), ("json_", 3)])
def test_a_rejected_schema_is_loosened_and_replies_are_still_checked(server, rejected, calls):
    def gemini(call):
        if rejected in json.dumps(call.body.get("response_format")):
            return Response([{"error": {"message": "Request contains an invalid argument."}}], 400)
        return completion({"label": "Hail"}) if "day 0" in call.text else by_keyword(call)

    server.respond, project = gemini, make_weather(3)
    llm()
    assert len(server.calls) == calls + 3
    assert set(predictions(project)) == {"2", "3"}


def test_a_bad_reply_is_a_counted_failure_and_never_a_label(server):
    cases = {
        "refusal": (completion(None, refusal="I cannot help."), "refusal"),
        "prose": (completion("I would rather not."), "broken"),
        "length": (completion(GOOD, finish="length"), "length"),
        "filter": (completion("", finish="content_filter"), "filtered"),
        "azure": (error(400, "Filtered.", code="content_filter"), "filtered"),
        "empty": (completion(None), "broken"),
        "unknown label": (completion({"label": "Hail"}), "broken"),
        "missing label": (completion({"reason": "None applies."}), "broken"),
        "null": (completion({"label": None}), "broken"),
        "nested": (completion({"label": {"a": 1}}), "broken"),
        "list": (completion('["Sun"]'), "broken"),
        "huge": (completion("x" * 3_000_000), "broken"),
        "overflow": (error(400, "the request exceeds the available context size"), "rejected"),
        "poison": (error(500, "Internal error"), "no_reply"),
        "error in a 200": (replace(error(502, "Provider died", code=502), status=200), "no_reply"),
        # Anthropic ignores the schema, and local models think aloud.
        "fenced": (completion(f"```json\n{json.dumps(GOOD)}\n```"), ""),
        "thinking": (completion(f'<think>{{"label": "Rain"}}</think>{json.dumps(GOOD)}'), ""),
        "twice": (completion({"reason": "a\0b", "label": ["Sun", "sun"]}), ""),
    }
    server.respond = lambda call: cases[call.text][0]
    project = make_weather([*cases], codebook=WEATHER | {"multiple": True, "allow_none": True})
    printed = llm()
    assert failures() == {text: failure for text, (_, failure) in cases.items() if failure}
    assert [row["label"] for row in predictions(project).values()] == ["Sun"] * 3
    assert "answered 3 calls and failed on 15" in printed
    assert "The model refused: 1" in printed

    server.calls.clear()
    llm()
    assert set(server.texts) == {"overflow", "poison", "error in a 200"}


def test_a_prompt_that_the_server_cut_gives_no_label_and_stops_the_run(server):
    server.respond = lambda _: completion(GOOD, prompt_tokens=2048)
    project = make_weather(8, codebook=WEATHER | {"guidelines": "Look at the sky. " * 900})
    with pytest.raises(InputError, match=r"cut the prompt short.*OLLAMA_CONTEXT_LENGTH"):
        llm()
    assert not project.predictors.filter(is_language_model=True).exists()
    server.respond = lambda _: completion(GOOD, prompt_tokens=4800)
    llm()
    assert (len(predictions(project)), failures()) == (8, {})


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Slow down.", {"Retry-After": "0.2"}),
        Response([{"error": {"code": 429, "details": [{"retryDelay": "0.2s"}]}}], 429),
        replace(error(429, "Please try again in 200ms.", code=429), status=200),
    ],
)
def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_says(server, refusal):
    times = []

    def limited(call):
        times.append(time.monotonic())
        return refusal if len(times) == 1 else by_keyword(call)

    server.respond, project = limited, make_weather(3)
    llm()
    assert times[1] - times[0] >= 0.2
    assert len(predictions(project)) == 3


def test_passing_errors_and_hangs_are_tried_again(server):
    troubles = {2: error(503, "Busy"), 3: HANG, 5: error(500, "Oops"), 6: Response("<html>")}
    count = iter(range(100))
    server.respond = lambda call: troubles.get(next(count)) or by_keyword(call)
    project = make_weather(8)
    llm("--timeout", "1")
    assert (len(predictions(project)), len(server.calls)) == (8, 12)


def test_a_server_that_is_down_fails_no_item(server, monkeypatch):
    monkeypatch.setattr(caller, "OUTAGE_SECONDS", 0.2)
    server.respond = lambda _: error(503, "Down for repairs")
    make_weather(8)
    with pytest.raises(InputError, match="Down for repairs"):
        llm()
    assert (Run.objects.get().state, Reply.objects.count()) == ("paused", 0)


def test_a_test_call_says_what_is_wrong_and_never_the_key(server):
    def tried(response, url=server.url):
        server.respond = lambda _: response
        return try_call(Address(url, KEY), "small")

    with StandIn() as elsewhere:
        moved = Response("", 307, {"Location": f"{elsewhere.url}/chat/completions"})
        for response, words in (
            (error(401, f"Incorrect API key provided: {KEY[:9]}***"), "did not accept the key"),
            (error(404, "model 'small' not found"), "no such model or path"),
            (error(429, "Over quota.", code="insufficient_quota"), "no credit left"),
            (error(429, "Slow down."), "asks for fewer calls"),
            (error(500, f"Crashed on {KEY}"), "Crashed on (the key)"),
            (error(400, "Bad prompt."), "rejected the request"),
            (Response("<html>Welcome</html>"), "usually ends in /v1"),
            (completion("Hello!"), "did not fit the schema"),
            (moved, "redirects"),
        ):
            trial = tried(response)
            assert not trial.works
            assert words in trial.message
            assert KEY[:9] not in trial.message
        assert not elsewhere.calls
    assert "Nothing answers" in tried(None, elsewhere.url).message
    assert "may need http://" in tried(None, server.url.replace("http", "https")).message
    assert tried(completion({"label": "About the weather"})).works


def test_nothing_of_the_openai_variables_is_sent(server, settings, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Api-Key: ambient")
    make_weather(2)
    llm("--limit", "1")
    settings.LLM_KEY = ""
    llm()
    assert [call.headers.get("authorization") for call in server.calls] == [f"Bearer {KEY}", None]
    assert "ambient" not in str([call.headers for call in server.calls])

    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    settings.LLM_URL = ""
    with pytest.raises(InputError, match="No address of a language model is set"):
        llm()
