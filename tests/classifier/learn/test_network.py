"""What the models send to the network: nothing but the one download, to a hub played here."""

import hashlib
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

from classifier.learn import embeddings
from tests.classifier.learn.corpora import SINGLE, TOPICS
from tests.classifier.learn.test_commands import gold_file
from tests.installation import Installation, eventually

# Every Python process of the test starts with this. It refuses what it records.
WATCH = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        allowed = os.environ.get("ORT_DISABLE_TELEMETRY") == "1"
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
# Waits are a fiftieth of what the product asks for.
DOWNLOAD = """
import sys, time
from classifier.learn import embeddings
from huggingface_hub import constants
constants.HF_HUB_DOWNLOAD_TIMEOUT /= 50 if sys.argv[1] == "stalled/model" else 1
time.sleep = lambda seconds: None
print([bool(embeddings.load(source=name)) for name in sys.argv[1:]])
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


def download(watched, *names, **variables):
    command = [sys.executable, "-c", DOWNLOAD, *names]
    environment = watched.env | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def test_only_a_private_model_is_sent_the_token(watched, hub):
    done = download(watched, "public/model", "private/model")
    assert done.stdout == "[True, True]\n", done.stderr
    assert set(hub.asked) == {("public", None), ("private", None), ("private", "Bearer made-up")}


def test_a_stalled_download_is_given_up(watched):
    done = download(watched, "stalled/model", HF_HUB_DOWNLOAD_TIMEOUT="3000")
    assert done.stdout == "[False]\n"
    assert re.search(r"Timeout.*using words and characters only", done.stderr)


def test_a_hub_that_cannot_be_reached_leaves_words_and_characters(watched, hub):
    hub.shutdown()
    hub.server_close()
    done = download(watched, "public/model")
    assert done.stdout == "[False]\n"
    assert "using words and characters only" in done.stderr


def test_once_the_model_is_there_nothing_leaves_the_machine(watched, hub, tmp_path):
    gold, log = gold_file(tmp_path, SINGLE, 40), tmp_path / "watch.log"
    watched.migrated()
    codebook = tmp_path / "codebook.yaml"
    codebook.write_text(f"labels: {list(TOPICS)}")
    for slug in ("study", "other"):
        watched.run("create_project", slug, "--codebook", codebook)
    watched.run("load", "study", gold)
    assert download(watched, embeddings.DEFAULT_MODEL).stdout == "[True]\n"
    assert set(hub.asked) == {("Xenova", None)}
    hub.asked.clear()
    log.unlink()

    def runs_of_the_model():
        return len(set(re.findall(r"allowed import (\d+)", log.read_text())))

    watched.run("predict", "--train", gold, "--input", gold)
    assert embeddings.DEFAULT_MODEL in watched.run("train", "study").stdout
    assert runs_of_the_model() == 2
    watched.run("load", "other", gold)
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
