from django.http import HttpResponse
from django.utils.http import content_disposition_header

from annotation.formats.codebook_sheets import as_workbook
from annotation.formats.codebooks import as_yaml
from annotation.models import CodebookVersion

FORMATS = {
    "yaml": (as_yaml, "application/yaml"),
    "xlsx": (as_workbook, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


def download(version: CodebookVersion, format: str) -> HttpResponse:
    project, (write, content_type) = version.project, FORMATS[format]
    name = f"{project.slug}-codebook-{version.number}.{format}"
    return HttpResponse(
        write(project.codebook_at(version.number)),
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
