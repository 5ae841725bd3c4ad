import pytest

from tests.faults.stack import OneMachine, ScaledOut


@pytest.fixture
def one_machine(tmp_path):
    stack = OneMachine(tmp_path)
    yield stack
    stack.stop()


@pytest.fixture
def scaled_out(tmp_path, postgres_url, redis_server):
    variables = {"DATABASE_URL": postgres_url, "REDIS_URL": redis_server.url}
    stack = ScaledOut(tmp_path, INTERCODER_SECRET_KEY="a key for this test alone", **variables)
    yield stack
    stack.stop()


@pytest.fixture(params=["one_machine", "scaled_out"])
def either(request):
    return request.getfixturevalue(request.param)
