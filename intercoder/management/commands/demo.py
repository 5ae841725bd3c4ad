import os

from django.utils.module_loading import import_string

from annotation.accounts.links import new_link
from annotation.accounts.users import account_named
from annotation.models import Link, Role, User
from intercoder.management.commands import serve


class Command(serve.Command):
    help = "Serve three example projects from a data folder of their own."
    example = "intercoder demo --port 8080"

    def welcome(self, address: str) -> None:
        if not User.objects.exists():
            self.notice("Setting up the example projects…")
            _create_without_network()
        self.stdout.write("Open a link to sign in. The demo's labels are model-labelled.")
        for role in Role.values[::-1]:
            link = new_link(Link.Purpose.DEMO, user=account_named(role))
            self.stdout.write(f"  {role:<10} {address}{link}")
        self.stdout.write(f"Intercoder is running at {address}/")


def _create_without_network() -> None:
    """The first model is lexical, so that nothing has to be downloaded."""
    chosen = os.environ.get("INTERCODER_EMBEDDINGS", "")
    os.environ["INTERCODER_EMBEDDINGS"] = "off"
    import_string("intercoder.demo.projects.create_demo")()
    os.environ["INTERCODER_EMBEDDINGS"] = chosen
