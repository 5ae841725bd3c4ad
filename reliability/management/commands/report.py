from typing import Any

from django.core.management.base import CommandParser

from annotation.commands import IntercoderCommand, project_named
from annotation.errors import InputError
from reliability.management.output import add_output_arguments, print_report
from reliability.project.figures import project_report
from reliability.project.filters import ReportFilters


class Command(IntercoderCommand):
    help = "Print a project's reliability, up to date."
    example = "intercoder report hearings --html > report.html"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project")
        add_output_arguments(parser)
        group = parser.add_argument_group("filters")
        for name, field in ReportFilters.base_fields.items():
            if name not in ("annotator", "version"):
                group.add_argument(f"--{name.replace('_', '-')}", help=str(field.help_text))
        # Django's own --version prints the program's.
        about = str(ReportFilters.base_fields["version"].help_text)
        group.add_argument("--codebook-version", metavar="N", help=about)
        group.add_argument(
            "--annotator",
            action="append",
            metavar="NAME",
            help="Once: the items that they answered. Repeated: only these people's answers.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        project = project_named(options["slug"])
        ids, names = dict(project.members.values_list("name", "id")), options["annotator"] or []
        if unknown := [name for name in names if name not in ids]:
            raise InputError(f'"{unknown[0]}" is not a member of this project.')
        given = {name: options.get(name) for name in ReportFilters.base_fields}
        given["annotator"] = [ids[name] for name in names]
        filters = ReportFilters(given | {"version": options["codebook_version"]}, project)
        print_report(project_report(project, filters.chosen()), options, self.stdout)
