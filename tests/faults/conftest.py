"""Starting a stack costs more than most faults do, so tests share one and have a project each."""

import pytest

from tests.faults.stack import OneMachine, ScaledOut, running


@pytest.fixture(scope="module")
def one_machine(tmp_path_factory):
    with running(OneMachine(tmp_path_factory.mktemp("one-machine"))) as stack:
        yield stack


@pytest.fixture(scope="module")
def scaled_out(tmp_path_factory, postgres, redis_server):
    stack = ScaledOut(
        tmp_path_factory.mktemp("scaled-out"),
        DATABASE_URL=postgres.new_database(postgres.with_tables),
        REDIS_URL=redis_server.url,
        INTERCODER_SECRET_KEY="a key for this test alone",
    )
    with running(stack):
        yield stack


@pytest.fixture(
    params=["one_machine", pytest.param("scaled_out", marks=pytest.mark.only_on_postgresql)]
)
def either(request):
    return request.getfixturevalue(request.param)
