"""What the models send to the network: nothing but the one download, to a hub played here."""

import hashlib
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from django.core.management import call_command
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

from classifier.learn import embeddings
from tests.classifier.hand_over import hand_over
from tests.classifier.learn.corpora import SINGLE, TOPICS
from tests.classifier.learn.test_commands import gold_file
from tests.factories import make_project
from tests.installation import Installation, eventually

# Every Python process of the test starts with this. It refuses what it records.
WATCH = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        allowed = os.environ.get("ORT_DISABLE_TELEMETRY") == "1"
    elif event == "import" and arguments[0] == "torch":
        allowed = False
    elif event in ("socket.connect", "socket.sendto"):
        allowed = not isinstance(arguments[1], tuple) or arguments[1][0] in ("127.0.0.1", "::1")
    elif event == "socket.getaddrinfo":
        allowed = arguments[0] in ("127.0.0.1", "::1", "0.0.0.0", "localhost", None)
    else:
        return
    with open(os.environ["WATCH_LOG"], "a") as log:
        print("allowed" if allowed else "REFUSED", event, os.getpid(), arguments[:2], file=log)
    if not allowed:
        raise PermissionError(event)

sys.addaudithook(watch)
"""
# It loads each model that it is sent. A stalled one gets a fiftieth of the product's patience.
DOWNLOADS = """
import contextlib, io, sys, time
from classifier.learn import embeddings
from huggingface_hub import constants
patience, time.sleep, sys.stderr = constants.HF_HUB_DOWNLOAD_TIMEOUT, lambda _: None, sys.stdout
for name in sys.stdin:
    constants.HF_HUB_DOWNLOAD_TIMEOUT = patience / (50 if "stalled" in name else 1)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        loaded = embeddings.load(source=name)
    assert not output.getvalue(), "Standard output is for a command's results."
    print("Loaded:", bool(loaded), flush=True)
"""
# Each command gets a process of its own, forked so that they share the slow imports.
COMMANDS = """
import multiprocessing, os, sys, django, sklearn.feature_extraction.text
os.environ["DJANGO_SETTINGS_MODULE"] = "intercoder.settings"
django.setup()
from django.core.management import call_command
gold = sys.argv[1]
for command in (["predict", "--train", gold, "--input", gold], ["train", "study"]):
    process = multiprocessing.get_context("fork").Process(target=call_command, args=command)
    process.start()
    process.join()
    assert process.exitcode == 0
call_command("load", "other", gold)
import intercoder.urls, classifier.thorough.run, classifier.predictions.jobs
assert "torch" not in sys.modules
"""


def tiny_model():
    """By name, the files of an embedding model that looks each word up in a table."""
    words = ["?", *(word for some in TOPICS.values() for word in some)]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "length"])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", len(words)])],
        [numpy_helper.from_array(np.eye(len(words), dtype=np.float32), "table")],
    )
    network = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    return {
        "model_quantized.onnx": network.SerializeToString(),
        "tokenizer.json": tokenizer.to_str().encode(),
    }


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        token, name = self.headers["Authorization"], self.path.rpartition("/")[2]
        self.server.asked.append((self.path.split("/")[1], token))
        if self.path.startswith("/private/") and not token:
            self.send_response(401)
            self.send_header("X-Error-Code", "RepoNotFound")
            data = b""
        else:
            self.send_response(200)
            data = self.server.files[name]
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        if self.path.startswith("/stalled/"):
            self.server.over.wait()
        else:
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.asked, server.over = tiny_model(), [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def watched(tmp_path, hub):
    """An installation with default settings, whose user has a Hugging Face token."""
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    (tmp_path / "user").mkdir()
    made = Installation(tmp_path / "home")
    inherited = ("HF_", "ORT_", "XDG_", "HTTP", "ALL_PROXY", "INTERCODER_EMBEDDINGS")
    made.env = {k: v for k, v in made.env.items() if not k.upper().startswith(inherited)} | {
        "PYTHONPATH": f"{tmp_path}:{made.env['PYTHONPATH']}",
        "WATCH_LOG": str(tmp_path / "watch.log"),
        "HOME": str(tmp_path / "user"),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_TOKEN": "made-up",
    }
    yield made
    made.stop()


@contextmanager
def downloads(watched, **variables):
    """Give a function that loads a model in another process, and returns what that printed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", DOWNLOADS]
    with subprocess.Popen(command, env=watched.env | variables, **pipes) as process:

        def download(name):
            print(name, file=process.stdin, flush=True)
            printed = ""
            while "Loaded:" not in printed and (line := process.stdout.readline()):
                printed += line
            return printed

        yield download


def test_only_a_private_model_gets_the_token_and_a_failed_download_leaves_words(watched, hub):
    with downloads(watched, HF_HUB_DOWNLOAD_TIMEOUT="3000") as download:
        assert "Loaded: True" in download("public/model")
        assert "Loaded: True" in download("private/model")
        asked = {("public", None), ("private", None), ("private", "Bearer made-up")}
        assert set(hub.asked) == asked
        without = "using words and characters only.\nLoaded: False"
        assert re.search(f"Timeout.*{without}", download("stalled/model"))
        hub.shutdown()
        hub.server_close()
        assert without in download("unreachable/model")


@pytest.mark.only_on_sqlite
@pytest.mark.django_db
def test_once_the_model_is_there_nothing_leaves_the_machine_or_imports_pytorch(
    watched, hub, tmp_path
):
    gold, log = gold_file(tmp_path, SINGLE, 40), tmp_path / "watch.log"
    for slug in ("study", "other"):
        make_project(slug, codebook=SINGLE, items=0)
    call_command("load", "study", gold)
    hand_over(watched)
    with downloads(watched) as download:
        assert "Loaded: True" in download(embeddings.DEFAULT_MODEL)
    assert set(hub.asked) == {("Xenova", None)}
    hub.asked.clear()
    log.unlink()

    def runs_of_the_model():
        return len(set(re.findall(r"allowed import (\d+)", log.read_text())))

    printed = subprocess.check_output([sys.executable, "-c", COMMANDS, gold], env=watched.env)
    assert embeddings.DEFAULT_MODEL in printed.decode()
    assert runs_of_the_model() == 2
    watched.serve()
    database = watched.home / "intercoder.sqlite3"
    eventually(lambda: versions_in(database) == 2)
    assert runs_of_the_model() > 2
    assert "REFUSED" not in log.read_text()
    assert hub.asked == []
    # Where onnxruntime's telemetry would keep its device id.
    assert list((tmp_path / "user").iterdir()) == []


def versions_in(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT SUM(ready) FROM classifier_predictor").fetchone()[0]
