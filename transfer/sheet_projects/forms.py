"""The form of "Agreement of a file", with what it takes to start a project from the file."""

from typing import Any

from django import forms

from annotation.formats.files.isolation import isolated
from annotation.formats.sheet_questions import SheetCodebook, read_sheet_codebook
from annotation.models import Project, User
from annotation.projects import lifecycle
from annotation.web.forms import checked
from reliability.agreement.forms import FileForm
from transfer.loading import uploads
from transfer.loading.models import Upload

NO_TEXTS = (
    "There are no texts, so the project gets only the questions: load the answers with their texts."
)


class SheetForm(FileForm):
    command = "start_project"

    name = forms.CharField(label="The project's name", max_length=200, required=False)
    slug = forms.CharField(required=False, help_text="Made from the name if left out.")
    create = forms.BooleanField(
        required=False, help_text="Without it, the questions are shown and nothing is stored."
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        del self.fields["codebook"], self.fields["codebook_file"], self.fields["epsilon"]

    def sheet_codebook(self) -> SheetCodebook:
        given, sources = checked(self), self.sources()
        size = sum(len(source.data) for source in sources)
        arguments = sources, self.read_options(), given["scale"]
        return isolated(sources[0].name, size, read_sheet_codebook, *arguments)

    def default_name(self) -> str:
        return str(self.cleaned_data["file"][0].name).rpartition(".")[0][:200] or "Project"

    def create_project(self, found: SheetCodebook, admin: User) -> tuple[Project, Upload | None]:
        """Create the project, and have a worker load the files into it if they hold texts."""
        given = self.cleaned_data
        name = given["name"] or self.default_name()
        slug = given["slug"] or lifecycle.free_slug(name)
        project = lifecycle.create_project(
            slug=slug, name=name, codebook=found.codebook, admin=admin
        )
        if not found.has_texts:
            return project, None
        member = project.members.get()
        return project, uploads.receive(member, given["file"], found.options, preview=False)
