import json
from collections.abc import Callable
from typing import Any

from playwright.sync_api import Page

from benchmarks.rivals.client import Client
from benchmarks.rivals.tool import ANSWER, LABELS, PASSWORD, Answers, Tool, timed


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
        "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
    }

    def command(self) -> list[str]:
        self.variables = self.variables | {"LABEL_STUDIO_BASE_DATA_DIR": str(self.folder)}
        program = self.installed("label-studio==1.23.2") / "label-studio"
        address = ["--internal-host", "127.0.0.1", "--port", str(self.port)]
        return [str(program), "start", "--no-browser", *address]

    def set_up(self, texts: list[str], answers: Answers) -> float:
        self.start()
        self.admin = self._with_token("admin")
        choices = "".join(f'<Choice value="{label}"/>' for label in LABELS)
        config = (
            '<View><Text name="text" value="$text"/>'
            f'<Choices name="values" toName="text" choice="multiple">{choices}</Choices></View>'
        )
        settings = {"title": "Benchmark", "maximum_annotations": 2, "label_config": config}
        self.project = self.admin.post("/api/projects/", settings)["id"]
        tasks: list[dict[str, Any]] = [{"data": {"text": text}} for text in texts]
        for task, pair in zip(tasks, answers, strict=False):
            task["annotations"] = [{"result": _result(labels)} for labels in pair]
        return timed(lambda: self.admin.post(f"/api/projects/{self.project}/import", tasks))

    def annotator(self, name: str) -> Callable[[], None]:
        client = self._with_token(name)

        def answer() -> None:
            task = json.loads(client.get(f"/api/projects/{self.project}/next/"))
            annotation = {"result": _result(ANSWER), "lead_time": 1, "project": self.project}
            client.post(f"/api/tasks/{task['id']}/annotations/", annotation)

        return answer

    def open_screen(self, page: Page) -> None:
        self._with_token("browser")
        page.goto(f"http://127.0.0.1:{self.port}/user/login/")
        page.fill("#email", "browser@example.org")
        page.fill("#password", PASSWORD)
        with page.expect_navigation():
            page.press("#password", "Enter")
        page.goto(f"http://127.0.0.1:{self.port}/projects/{self.project}/data?labeling=1")

    def export(self) -> None:
        self.admin.get(f"/api/projects/{self.project}/export?exportType=JSON")

    def _with_token(self, name: str) -> Client:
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
        token = json.loads(session.get("/api/current-user/token"))["token"]
        return Client(self.port, Authorization=f"Token {token}")


def _result(labels: list[str]) -> list[dict[str, Any]]:
    return [
        {"from_name": "values", "to_name": "text", "type": "choices", "value": {"choices": labels}}
    ]
