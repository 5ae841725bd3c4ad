import pytest

from tests.annotation.work.screen import open_screen
from tests.factories import make_member


@pytest.fixture
def start(page_for):
    """Opens the screen for a new annotator, and gives her and her page."""

    def start(project, **options):
        ann = make_member(project, "ann")
        return ann, open_screen(page_for(ann, **options))

    return start
