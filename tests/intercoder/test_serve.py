import re
import socket
import subprocess
import sys
import textwrap
import zipfile
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil
import pytest
import requests

from tests.installation import eventually, has_ended
from tests.needs import ROOT


def test_the_first_admins_link_works_once_and_there_is_no_other_way_in(new_installation, new_page):
    (link,) = new_installation.serve().links
    page = new_page()
    page.goto(link)
    page.get_by_label("Username").fill("owner")
    for field in page.locator("[type=password]").all():
        field.fill("a long walk by the river")
    page.get_by_role("button", name="Create the admin account").click()
    page.get_by_role("heading", name="Start your first project").wait_for()

    assert requests.get(link).status_code == 404
    new_installation.stop()
    assert new_installation.serve().links == []


def test_the_secret_key_is_generated_private_and_kept(installation):
    requests.get(installation.serve().url)
    show = [
        "shell",
        "--no-imports",
        "-c",
        "from django.conf import settings as s; print(s.SECRET_KEY)",
    ]
    key = installation.run(*show).stdout
    assert len(key) > 50
    assert installation.run(*show).stdout == key
    assert (installation.home / "secret_key").stat().st_mode & 0o077 == 0


def test_a_killed_server_leaves_no_worker_behind(installation):
    workers = eventually(psutil.Process(installation.serve().server.pid).children)
    installation.server.kill()
    eventually(lambda: all(map(has_ended, workers)))


def test_the_web_process_loads_no_heavy_library(installation):
    code = "import sys, intercoder.urls; print(*sys.modules)"
    loaded = set(installation.run("shell", "--no-imports", "-c", code).stdout.split())
    assert "annotation.work.api" in loaded
    assert not loaded & {"scipy", "sklearn", "nltk", "onnxruntime", "pandas", "celery", "pypdf"}


def test_a_port_in_use_is_one_sentence(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = installation.run("serve", "--port", taken.getsockname()[1], check=False)
    assert result.returncode == 1
    assert re.fullmatch(r"Cannot listen on 127.0.0.1 port \d+ .*in use.*\n", result.stderr)


def test_another_host_name_is_refused_on_loopback(installation):
    reply = requests.get(installation.serve().url, headers={"Host": "other.example"})
    assert reply.status_code == 400
    assert "INTERCODER_URL" in reply.text


def test_behind_a_tls_proxy_cookies_are_secure_and_the_deploy_check_is_clean(installation):
    installation.env["INTERCODER_URL"] = "https://labels.example.org"
    check = installation.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues" in check.stdout

    code = (
        "from django.test import Client; from annotation.db.installation import prepare; prepare();"
        "reply = Client().get('/accounts/login/', HTTP_HOST='labels.example.org',"
        " HTTP_X_FORWARDED_PROTO='https'); print(reply.cookies, reply.headers)"
    )
    headers = installation.run("shell", "--no-imports", "-c", code).stdout
    assert re.search(r"csrftoken=.*Secure", headers)
    assert "Strict-Transport-Security" in headers
    assert "default-src 'self'" in headers
    assert "unsafe" not in headers


def test_the_wheel_runs_the_demo_outside_the_checkout(new_installation, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    new_installation.env["PYTHONPATH"] = str(tmp_path / "site")
    monkeypatch.chdir(tmp_path)

    new_installation.serve("demo")
    assert len(new_installation.links) == 3
    for link in new_installation.links:
        visitor = requests.Session()
        assert "Company headlines" in visitor.get(link).text
        overview = visitor.get(f"{new_installation.url}/projects/values/").text
        assert "model-labelled" in overview
        assert "simulated" in overview
    admin = requests.Session()
    admin.get(new_installation.links[0])
    for page, shown in [
        ("models/", "Simulated outside model"),
        ("team/training/", "Training items"),
        ("codebook/rounds/", "Power again"),
    ]:
        assert shown in admin.get(f"{new_installation.url}/projects/values/{page}").text
    styles = requests.get(f"{new_installation.url}/static/css/base.css")
    assert styles.content == (ROOT / "static/css/base.css").read_bytes()
    assert styles.headers["Content-Encoding"] == "gzip"
    assert not (new_installation.home / "intercoder.sqlite3").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["create_project", "my study", "--codebook", "values"], "cannot be a short name"),
        (["create_project", "s", "--codebook", "valeus"], "valeus"),
        (["create_project", "s", "--codebook", "values", "--per-item", "0"], "per item"),
        (["create_project", "s", "--codebook", "values", "--blind-share", "20"], "blind share"),
        (["add_member", "s", "someone", "--role", "annotator"], 'no project "s"'),
        (["add_member", "s", "someone", "--role", "boss"], "--role"),
    ],
)
def test_a_mistake_is_one_sentence(installation, arguments, cause):
    result = installation.run(*arguments, check=False)
    assert result.returncode != 0
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert cause in result.stderr


@pytest.mark.parametrize("hard_limit", [256, 4_096])
def test_many_open_connections_under_macos_limit_on_files_hang_no_other(installation, hard_limit):
    start = f"""
        import resource
        from intercoder.__main__ import main
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, {hard_limit}))
        main()
    """
    command = [sys.executable, "-c", textwrap.dedent(start), "serve", "--port", "0"]
    server = subprocess.Popen(command, env=installation.env, text=True, stdout=subprocess.PIPE)
    installation.processes.append(server)
    port = int(re.search(r":(\d+)/", server.stdout.readline())[1])
    with ExitStack() as left_open:
        for _ in range(300):
            browser = left_open.enter_context(closing(HTTPConnection("127.0.0.1", port, 30)))
            browser.request("GET", "/static/css/base.css")
            assert browser.getresponse().read()
