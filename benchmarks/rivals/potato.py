import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

import yaml
from playwright.sync_api import Page

from benchmarks.rivals.client import Client
from benchmarks.rivals.tool import ANSWER, LABELS, PASSWORD, Answers, Tool, timed


class Potato(Tool):
    name = "Potato"
    first_page = "/"
    submit_key = "ArrowRight"
    text_selector = "#text-content"

    @property
    def programs(self) -> Path:
        return self.installed("potato-annotation==2.12.1")

    def command(self) -> list[str]:
        address = ["-p", str(self.port), "--host", "127.0.0.1"]
        return [str(self.programs / "potato"), "start", "config.yaml", *address]

    def set_up(self, texts: list[str], answers: Answers) -> float:
        lines = (json.dumps({"id": str(id), "text": text}) for id, text in enumerate(texts))
        (self.folder / "items.jsonl").write_text("\n".join(lines))
        scheme = {"annotation_type": "multiselect", "name": "values", "description": "Values"}
        config = {
            "annotation_task_name": "Benchmark",
            "task_dir": ".",
            "output_annotation_dir": "out",
            "data_files": ["items.jsonl"],
            "item_properties": {"id_key": "id", "text_key": "text"},
            "num_annotators_per_item": 2,
            "admin_api_key": PASSWORD,
            "user_config": {"allow_all_users": True},
            "annotation_schemes": [scheme | {"labels": LABELS, "sequential_key_binding": True}],
        }
        # Its default strategy is its quickest, but cannot sign anyone up on a large corpus.
        if len(texts) > 10_000:
            config["assignment_strategy"] = "least_annotated"
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))
        for number in range(2 if answers else 0):
            self._write_state(f"simulated{number}", [pair[number] for pair in answers])
        # It reads its items as it starts.
        return self.start()

    def annotator(self, name: str) -> Callable[[], None]:
        client = self._sign_up(name)
        shown = [client.get("/annotate")]

        def answer() -> None:
            found = re.search(rb'id="instance_id"[^>]*value="(\d+)"', shown[0])
            assert found
            item = {"instance_id": found[1].decode()}
            chosen = {f"values:{label}": label for label in ANSWER}
            client.post("/updateinstance", item | {"annotations": chosen})
            shown[0] = client.post("/annotate", item | {"action": "next_instance"})

        return answer

    def open_screen(self, page: Page) -> None:
        url = f"http://127.0.0.1:{self.port}"
        cookies = self._sign_up("browser").cookies.items()
        page.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies])
        page.goto(f"{url}/annotate")

    def export(self) -> None:
        options = ["--config", "config.yaml", "--format", "jsonl", "--output", "exported"]
        self.run(self.programs / "python", "-m", "potato.export", *options)

    def fresh_agreement(self) -> float:
        admin, reports = Client(self.port, X_API_Key=PASSWORD), []
        seconds = timed(lambda: reports.append(json.loads(admin.get("/admin/iaa"))))
        if not reports[0]["schemas"]["values"]["metrics"]["n_items"]:
            sys.exit("Potato did not read the answers that were written for it.")
        return seconds

    def _sign_up(self, name: str) -> Client:
        client = Client(self.port)
        client.post_form("/register", email=name, **{"pass": PASSWORD})
        return client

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
