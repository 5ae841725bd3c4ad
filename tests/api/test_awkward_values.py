"""A random request is mostly refused at its first field. These are sound in all fields but one."""

import json
from base64 import b64encode
from collections import Counter
from urllib.parse import urlencode

import pytest
from django.db import transaction

from annotation.jobs.runner import catch_up
from annotation.web.urls import openapi
from tests.api.paths import real_parameters
from tests.factories import api_client, make_member, make_project
from tests.study import make_study

AWKWARD = {
    "string": ["a\0b", "\ud800", "x" * 3_000, "²", "9" * 30],
    "integer": [0, -1, 2**31, 10**30],
    "number": [-1, 1e308, "nan"],
    "object": [{"a\0": "\0"}, {"a": "\ud800"}, {"a": [None]}],
}


def resolved(schema):
    if "$ref" in schema:
        return resolved(openapi()["components"]["schemas"][schema["$ref"].split("/")[-1]])
    parts = schema.get("allOf") or schema.get("oneOf")
    return resolved(parts[0]) if parts else schema


def sound(schema, known):
    schema = resolved(schema)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "array":
        return [sound(schema["items"], known)]
    if "properties" in schema:
        return {
            name: known.get(name) or sound(inner, known)
            for name, inner in schema["properties"].items()
            if name in schema.get("required", ()) or name == "labels"
        }
    return {"string": "word", "boolean": True, "object": {"text": "A."}}.get(schema.get("type"), 1)


def awkward(schema, known):
    schema = resolved(schema)
    if "enum" in schema:
        return [*schema["enum"], "a\0b", "\ud800"]
    if schema.get("type") == "array":
        return [[], *([value] for value in awkward(schema["items"], known))]
    if "properties" in schema:
        return [
            sound(schema, known) | {name: value}
            for name, inner in schema["properties"].items()
            for value in awkward(inner, known)
        ]
    return AWKWARD.get(schema.get("type", "object"), [True, False])


def requests_to(path, operation, known):
    parameters = {"path": {}, "query": {}}
    for parameter in operation.get("parameters", ()):
        parameters[parameter["in"]][parameter["name"]] = parameter["schema"]
    real = {n: sound(s, known) for n, s in parameters["path"].items()} | real_parameters(path)
    content = operation.get("requestBody", {}).get("content", {}).get("application/json")
    url, body = path.format(**real), content and sound(content["schema"], known)
    yield url, body
    yield path.format(**real | {name: 10**30 for name in real if isinstance(real[name], int)}), body
    # Describing a whole page of rows would take most of the test's time.
    short = {"limit": 3} if "limit" in parameters["query"] else {}
    for query in awkward({"properties": parameters["query"]}, known):
        yield f"{url}?{urlencode(short | query, doseq=True, errors='surrogatepass')}", body
    for one in [[], "text", *awkward(content["schema"], known)] if content else ():
        yield url, one


@pytest.mark.django_db
def test_no_value_causes_a_server_error(models_in_process):
    study = make_study()
    caller = make_member(study, "caller", "admin")
    caller.user.is_superuser = True
    caller.user.save()
    catch_up()
    client, failures, statuses = api_client(caller), {}, Counter()
    item = study.items.filter(state="disputed").first().pk
    known = {"item": item, "items": [item], "labels": ["Wealth"]}
    for path, operations in openapi()["paths"].items():
        for method, operation in operations.items():
            requests = requests_to(path, operation, known)
            texts = ((url, "" if body is None else json.dumps(body)) for url, body in requests)
            for url, sent in dict.fromkeys(texts):
                with transaction.atomic():
                    try:
                        status = client.generic(method, url, sent, "application/json").status_code
                    except Exception as error:
                        status = type(error).__name__
                    statuses[status] += 1
                    if status not in range(500):
                        failures.setdefault((method, path, status), f"{url[:150]} {sent[:150]}")
                    transaction.set_rollback(True)
    assert not failures, "\n".join(f"{key[0]} {key[2]} {sent}" for key, sent in failures.items())
    assert statuses[200] + statuses[201] > statuses.total() / 5, statuses


@pytest.mark.django_db
def test_what_cannot_be_stored_is_refused_by_name_however_it_is_sent(client):
    admin = make_member(make_project(items=1), "admin", "admin")
    api, members = api_client(admin), "/api/v1/projects/study/members/"
    for reply, field, words in [
        (api.generic("POST", members, r'{"role": "\ud800"}', "application/json"), "role", "half"),
        (api.post(members, {"a": [{"b": "\0"}]}), "a", "a[0].b holds a NUL"),
        (api.post(members, {"role": "\0"}, format="multipart"), "role", "NUL"),
        (api.get(f"{members}?role=%00"), "role", "NUL"),
    ]:
        assert reply.status_code == 400
        assert words in reply.json()["fields"][field]
    client.force_login(admin.user)
    for reply in (client.get("/?q=%00"), client.post("/accounts/login/", {"login": "\0"})):
        assert (reply.status_code, "holds a NUL" in reply.text) == (400, True)


@pytest.mark.django_db
def test_a_bad_cursor_on_any_list_is_refused():
    study = make_study()
    caller = make_member(study, "caller", "admin")
    caller.user.is_superuser = True
    caller.user.save()
    client, replies = api_client(caller), {}
    cursors = [
        "abc",
        "é",
        *(b64encode(text).decode() for text in (b"p=abc", b"p=", b"p=" + b"9" * 30)),
    ]
    for path, operations in openapi()["paths"].items():
        operation = operations.get("get", {})
        if any(one["name"] == "cursor" for one in operation.get("parameters", ())):
            url, _ = next(requests_to(path, operation, {}))
            if client.get(url).status_code == 200:
                for cursor in cursors:
                    reply = client.get(url, {"cursor": cursor})
                    replies[path, cursor] = reply.status_code, list(reply.json().get("fields", ()))
    assert len(replies) >= 19 * len(cursors)
    assert not {key: reply for key, reply in replies.items() if reply != (400, ["cursor"])}
