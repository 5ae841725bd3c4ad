from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import transaction

from annotation.accounts.links import new_link
from annotation.accounts.tokens import issue_token
from annotation.accounts.users import account_named
from annotation.commands import IntercoderCommand, project_named
from annotation.errors import InputError
from annotation.models import Link, Role
from annotation.team.members import add_member


class Command(IntercoderCommand):
    help = "Add someone to a project, or change their role. Creates the account if needed."
    example = "intercoder add_member hearings coder1 --role annotator --token"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project")
        parser.add_argument("user", help="the username")
        parser.add_argument("--role", required=True, choices=Role.values, type=str.lower)
        parser.add_argument("--token", action="store_true", help="print a new API token")
        parser.add_argument(
            "--existing", action="store_true", help="trust an account that another project set up"
        )

    @transaction.atomic
    def handle(self, *, slug: str, user: str, role: str, token: bool, **options: Any) -> None:
        project, account = project_named(slug), account_named(user)
        is_new_here = not project.members.filter(user=account).exists()
        if account.unvouched and is_new_here and not options["existing"]:
            raise InputError(
                f"The account {account.username} was set up through another project's link, so it "
                "may be someone else's: invite them on the Team page, or give --existing."
            )
        add_member(project, user=account, role=role, by=None)
        self.notice(f"{account.username} is now {role} in {slug}.")
        if not account.has_usable_password():
            address = settings.PUBLIC_URL or "http://127.0.0.1:8000"
            link = new_link(Link.Purpose.PASSWORD, user=account)
            self.notice(f"They can set a password at {address}{link}")
        if token:
            self.stdout.write(issue_token(account, name="From add_member"))
