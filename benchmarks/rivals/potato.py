import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from playwright.sync_api import Page

from benchmarks.rivals.client import Client
from benchmarks.rivals.tasks import Answer, Passage, Question
from benchmarks.rivals.tool import PASSWORD, Answers, Tool, timed

TYPES = {"one": "radio", "two": "multiselect", "passages": "span"}


class Potato(Tool):
    name = "Potato"
    first_page = "/"
    screen = "/annotate"
    submit_key = "ArrowRight"
    text_selector = "#text-content"

    @property
    def programs(self) -> Path:
        return self.installed("potato-annotation==2.12.1")

    def command(self) -> list[str]:
        address = ["-p", str(self.port), "--host", "127.0.0.1"]
        return [str(self.programs / "potato"), "start", "config.yaml", *address]

    def set_up(self, texts: list[str], answers: Answers) -> float:
        self.texts = texts
        lines = (json.dumps({"id": str(id), "text": text}) for id, text in enumerate(texts))
        (self.folder / "items.jsonl").write_text("\n".join(lines))
        config = {
            "annotation_task_name": "Benchmark",
            "task_dir": ".",
            "output_annotation_dir": "out",
            "data_files": ["items.jsonl"],
            "item_properties": {"id_key": "id", "text_key": "text"},
            "num_annotators_per_item": 2,
            "admin_api_key": PASSWORD,
            "user_config": {"allow_all_users": True},
            "annotation_schemes": [self._scheme(question) for question in self.task.questions],
        }
        # Its default strategy is its quickest, but cannot sign anyone up on a large corpus.
        if len(texts) > 10_000:
            config["assignment_strategy"] = "least_annotated"
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))
        for number in range(2 if answers else 0):
            self._write_state(f"simulated{number}", [pair[number] for pair in answers])
        # It reads its items as it starts.
        return self.start()

    def sign_up(self, name: str) -> Client:
        client = Client(self.port)
        client.post_form("/register", email=name, **{"pass": PASSWORD})
        return client

    def steps(self, client: Client) -> Iterator[tuple[str, float]]:
        shown, navigating = client.get(self.screen), client.sending(X_Potato_Navigation="1")
        while True:
            id = re.findall(rb'id="instance_id"[^>]*value="(\d+)"', shown)[0].decode()
            item: dict[str, Any] = {"instance_id": id}
            text, chosen = self.texts[int(id)], dict[str, str]()
            for name, given in self.task.answer(text).items():
                for one in given:
                    if isinstance(one, Passage):
                        # Its page sends each as it is drawn, so the annotator does not wait.
                        client.post("/updateinstance", item | _span(name, one))
                    else:
                        chosen[f"{name}:{one}"] = one
            sent = item | {"annotations": chosen, "cleared_schemas": [], "span_annotations": []}
            sent |= {"client_timestamp": datetime.now(UTC).isoformat(), "response_time_seconds": 1}
            started = time.perf_counter()
            client.post("/updateinstance", sent)
            navigating.post("/annotate", item | {"action": "next_instance"})
            shown = client.get(self.screen)
            yield text, time.perf_counter() - started

    def mark(self, page: Page, question: str, label: str, select: Callable[[], None]) -> None:
        """The labels of its spans have no keys."""
        page.click(f"label[for={question}_{label}]")
        select()

    def stored(self) -> Iterator[tuple[str, Answer]]:
        for row in map(json.loads, self.export().splitlines()):
            answer: Answer = {name: sorted(labels) for name, labels in row["labels"].items()}
            for name, spans in row["spans"].items():
                answer[name] = sorted(Passage(s["start"], s["end"], s["name"]) for s in spans)
            yield self.texts[int(row["instance_id"])], answer

    def export(self) -> bytes:
        options = ["--config", "config.yaml", "--format", "jsonl", "--output", "exported"]
        self.run(self.programs / "python", "-m", "potato.export", *options)
        return (self.folder / "exported" / "annotations.jsonl").read_bytes()

    def fresh_agreement(self) -> float:
        admin, reports = Client(self.port, X_API_Key=PASSWORD), []
        seconds = timed(lambda: reports.append(json.loads(admin.get("/admin/iaa"))))
        if not reports[0]["schemas"]["values"]["metrics"]["n_items"]:
            sys.exit("Potato did not read the answers that were written for it.")
        return seconds

    def _scheme(self, question: Question) -> dict[str, Any]:
        scheme = {"annotation_type": TYPES[question.kind], "name": question.name}
        scheme["description"] = question.name
        if question.kind == "passages":
            return scheme | {"labels": question.labels}
        keys = self.task.keys
        labels = [{"name": one, "key_value": keys[question.name, one]} for one in question.labels]
        return scheme | {"labels": labels}

    def _write_state(self, name: str, answers: list[list[str]]) -> None:
        state = {
            "user_id": name,
            "instance_id_ordering": [str(id) for id in range(len(answers))],
            "current_instance_index": len(answers) - 1,
            "current_phase_and_page": ["annotation", None],
            "completed_phase_and_pages": [],
            "max_assignments": len(answers),
            "instance_id_to_label_to_value": {
                str(id): [[{"schema": "values", "name": label}, label] for label in labels]
                for id, labels in enumerate(answers)
            },
            "instance_id_to_behavioral_data": {},
            "instance_id_to_span_to_value": {},
            "phase_to_page_to_label_to_value": {},
            "phase_to_page_to_span_to_value": {},
        }
        (self.folder / "out" / name).mkdir(parents=True)
        (self.folder / "out" / name / "user_state.json").write_text(json.dumps(state))


def _span(question: str, passage: Passage) -> dict[str, Any]:
    start, end, label = passage
    span = {"name": label, "start": start, "end": end, "title": label, "value": 1}
    span |= {"target_field": "", "span_id": f"{question}_{label}_{start}_{end}"}
    return {"type": "span", "schema": question, "state": [span]}
