"""Schemathesis sends every call good and bad input, and holds the replies against the schema.

API_EXAMPLES=50 makes a longer run, and API_PATHS a regular expression narrows it.
"""

import os
import re
from contextlib import suppress
from unittest import SkipTest

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from annotation.accounts.tokens import issue_token
from annotation.jobs.runner import catch_up
from annotation.models import Member, User
from classifier.models import Endpoint
from tests.api.paths import real_parameters
from tests.factories import make_member
from tests.study import make_study

EXAMPLES = int(os.environ.get("API_EXAMPLES", 2))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


def test_every_call_keeps_to_the_schema(live_server, models_in_process):
    caller = make_member(make_study(), "caller", "admin")
    catch_up()
    session = requests.Session()
    session.trust_env = False
    schema = schemathesis.openapi.from_dict(session.get(f"{live_server.url}/api/v1/schema/").json())
    # Each call is sent with the caller's token.
    schema.config.generation.update(with_security_parameters=False)
    operations = [result.ok() for result in schema.get_all_operations()]
    operations = [one for one in operations if re.search(os.environ.get("API_PATHS", ""), one.path)]
    failures, succeeded = {}, set()

    def check(case, token):
        response = case.call(
            live_server.url, session, {"Authorization": f"Token {token}"}, allow_redirects=False
        )
        if response.status_code < 300:
            succeeded.add(case.operation.label)
        try:
            case.validate_response(response, checks=CHECKS)
        except FailureGroup as group:
            failures.setdefault(case.operation.label, group.message)

    # Create things, then read them, and only then change or delete them.
    order = ["post", "get", "put", "patch", "delete"]
    for operation in sorted(operations, key=lambda one: order.index(one.method)):
        # An earlier call may have taken the caller's own rights away.
        User.objects.filter(pk=caller.user_id).update(is_superuser=True, is_active=True)
        Member.objects.filter(pk=caller.pk).update(role="admin", status="active")
        # No test call may go to an address that an earlier call made up.
        Endpoint.objects.all().delete()
        token = issue_token(caller.user, name="schemathesis")
        for mode in GenerationMode:

            @settings(
                max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck
            )
            @given(operation.as_strategy(mode, path_parameters=real_parameters(operation.path)))
            def send(case):
                check(case, token)  # noqa: B023 - it is called within this turn of the loop

            # Some calls take nothing that could be wrong.
            with suppress(Unsatisfiable, SkipTest):
                send()

    assert not failures, "\n\n".join(f"{label}\n{text}" for label, text in failures.items())
    assert len(succeeded) > len(operations) / 2
