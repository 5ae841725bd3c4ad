import json
import shutil
import time
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.rivals.client import Client
from benchmarks.rivals.tasks import Answer, Passage, Question
from benchmarks.rivals.tool import PASSWORD, Answers, Tool, timed

DATABASE = "label_studio.sqlite3"
# No task is ticked or filtered out in its table of tasks.
WHOLE_PROJECT = {
    "ordering": [],
    "selectedItems": {"all": False, "included": []},
    "filters": {"conjunction": "and", "items": []},
}
TAGS = {
    "one": ("Choices", "Choice", ""),
    "two": ("Choices", "Choice", ' choice="multiple"'),
    "passages": ("Labels", "Label", ""),
}


class LabelStudio(Tool):
    name = "Label Studio"
    first_page = "/user/login/"
    submit_key = "Control+Enter"
    text_selector = ".lsf-htx-richtext"
    variables = {
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
        "FEATURE_FLAGS_OFFLINE": "true",
    }

    @property
    def programs(self) -> Path:
        return self.installed("label-studio==1.23.2")

    def command(self) -> list[str]:
        self.variables = self.variables | {"LABEL_STUDIO_BASE_DATA_DIR": str(self.folder)}
        address = ["--internal-host", "127.0.0.1", "--port", str(self.port)]
        return [str(self.programs / "label-studio"), "start", "--no-browser", *address]

    def set_up(self, texts: list[str], answers: Answers) -> float:
        self._start_empty()
        self.admin = self.sign_up("admin")
        controls = "".join(map(self._control, self.task.questions))
        config = f'<View><Text name="text" value="$text"/>{controls}</View>'
        settings = {"title": "Benchmark", "maximum_annotations": 2, "label_config": config}
        self.project = self.admin.post("/api/projects/", settings)["id"]
        self.screen = f"/projects/{self.project}/data?labeling=1"
        tasks: list[dict[str, Any]] = [{"data": {"text": text}} for text in texts]
        for task, pair in zip(tasks, answers, strict=False):
            task["annotations"] = [{"result": _result({"values": labels})} for labels in pair]
        return timed(lambda: self.admin.post(f"/api/projects/{self.project}/import", tasks))

    def sign_up(self, name: str) -> Client:
        session = Client(self.port)
        session.get("/user/signup/")
        session.post_form(
            "/user/signup/",
            email=f"{name}@example.org",
            password=PASSWORD,
            csrfmiddlewaretoken=session.cookies["csrftoken"],
            how_find_us="Other",
            elaborate="x",
            allow_newsletters="false",
        )
        return session

    def steps(self, client: Client) -> Iterator[tuple[str, float]]:
        query, project = f"project={self.project}", {"project": str(self.project)}
        fetch = partial(
            client.post, f"/api/dm/actions?id=next_task&{query}", WHOLE_PROJECT | project
        )
        shown = fetch()
        while True:
            text = shown["data"]["text"]
            sent = {"result": _result(self.task.answer(text), text), "lead_time": 1, "draft_id": 0}
            sent |= project | {"unique_id": str(uuid.uuid4())}
            started = time.perf_counter()
            client.post(f"/api/tasks/{shown['id']}/annotations?{query}", sent)
            shown = fetch()
            yield text, time.perf_counter() - started

    def stored(self) -> Iterator[tuple[str, Answer]]:
        for task in json.loads(self.export()):
            for annotation in task["annotations"]:
                answer: Answer = {}
                for part in annotation["result"]:
                    value, given = part["value"], answer.setdefault(part["from_name"], [])
                    if part["type"] == "choices":
                        given += value["choices"]
                    else:
                        given.append(Passage(value["start"], value["end"], *value["labels"]))
                yield task["data"]["text"], {name: sorted(given) for name, given in answer.items()}

    def export(self) -> bytes:
        return self.admin.get(f"/api/projects/{self.project}/export?exportType=JSON")

    def _start_empty(self) -> None:
        """Its first start spends half a minute on making the database, so an empty one is kept."""
        empty = self.programs.parent / DATABASE
        if not empty.exists():
            self.start()
            self.stop()
            shutil.copy(self.folder / DATABASE, empty)
        shutil.copy(empty, self.folder / DATABASE)
        self.start()

    def _control(self, question: Question) -> str:
        outer, inner, settings = TAGS[question.kind]
        labels = "".join(
            f'<{inner} value="{label}" hotkey="{self.task.keys[question.name, label]}"/>'
            for label in question.labels
        )
        return f'<{outer} name="{question.name}" toName="text"{settings}>{labels}</{outer}>'


def _result(answer: Answer, text: str = "") -> list[dict[str, Any]]:
    parts: list[tuple[str, str, dict[str, Any]]] = []
    for name, given in answer.items():
        if isinstance(given[0], Passage):
            for start, end, label in given:
                value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
                parts.append((name, "labels", value))
        else:
            parts.append((name, "choices", {"choices": given}))
    usual = {"to_name": "text", "origin": "manual"}
    return [
        usual | {"id": f"region{number}", "from_name": name, "type": kind, "value": value}
        for number, (name, kind, value) in enumerate(parts)
    ]
