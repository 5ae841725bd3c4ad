from typing import Any

from django.core.management.base import CommandParser

from annotation.accounts.links import new_link
from annotation.commands import IntercoderCommand
from annotation.models import Link, User
from intercoder.server import serve


class Command(IntercoderCommand):
    help = "Start the web server and its background worker."
    example = "intercoder serve --host 0.0.0.0   (open to your network)"
    # It first makes sure that no other server is using the data.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=8000, help="(8000)")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        serve(host=host, port=port, on_ready=self.welcome)

    def welcome(self, address: str) -> None:
        if not User.objects.filter(is_superuser=True, is_active=True).exists():
            link = new_link(Link.Purpose.FIRST_ADMIN)
            self.stdout.write(f"Create the first admin with this one-time link: {address}{link}")
        self.stdout.write(f"Intercoder is running at {address}/")
