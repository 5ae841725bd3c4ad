import secrets
from functools import lru_cache
from typing import TYPE_CHECKING

from django.db import models
from django.db.models.lookups import LessThanOrEqual
from django.utils import timezone

from annotation.codebook import Codebook
from annotation.codebook.spec import from_spec
from annotation.models.accounts import User

if TYPE_CHECKING:
    from annotation.models.items import Item


def new_seed() -> int:
    return secrets.randbits(52)


class Project(models.Model):
    EVERYONE = 0

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    notice = models.TextField(blank=True, help_text="Shown on every page of the project.")
    created_at = models.DateTimeField(default=timezone.now)
    # The code of its texts' language, or "" to have it told from the texts.
    language = models.CharField(max_length=3, blank=True, db_default="", default="")

    per_item = models.PositiveSmallIntegerField(default=2)
    blind_share = models.FloatField(default=0.2)
    blind_coders = models.PositiveSmallIntegerField(default=2, help_text="0 is everyone.")
    blind_first = models.BooleanField(db_default=False, default=False)
    principal = models.ForeignKey("Member", models.SET_NULL, null=True, related_name="+")
    show_names = models.BooleanField(default=False, help_text="To curators, before they decide.")
    shown_metadata = models.JSONField(null=True, help_text="The names that annotators see.")

    pass_mark = models.PositiveSmallIntegerField(default=0, help_text="In percent, for training.")
    # About one item in this many is a hidden gold check, or comes again. 0 is none.
    check_every = models.PositiveSmallIntegerField(default=0)
    repeat_every = models.PositiveSmallIntegerField(default=0)

    seed = models.BigIntegerField(default=new_seed)
    version = models.PositiveIntegerField(default=1, help_text="The codebook version in force.")
    # See `mark_influenced`.
    model_influenced = models.BooleanField(default=False)

    # Facts that every save needs, kept here so that it need not count them.
    blind_chance = models.FloatField(default=0)
    lone_annotator = models.BooleanField(default=True)
    active_annotators = models.PositiveIntegerField(default=0)
    has_training = models.BooleanField(default=False)
    has_pilot = models.BooleanField(db_default=False, default=False, help_text="One that is open.")
    item_count = models.PositiveIntegerField(default=0)
    # Items past this id belong to a load that has not finished, and nobody sees them.
    last_item_id = models.BigIntegerField(default=0)

    @property
    def codebook(self) -> Codebook:
        return self.codebook_at(self.version)

    def codebook_at(self, version: int) -> Codebook:
        return _stored_codebook(self.pk, self.seed, version)

    def mark_influenced(self) -> None:
        """Have the blind answers lead for good, since suggestions or the order bias the others."""
        if not self.model_influenced:
            self.model_influenced = True
            self.save(update_fields=["model_influenced"])

    @property
    def items(self) -> "models.QuerySet[Item]":
        """The items that people can see."""
        # "+ 0" keeps SQLite from walking this range of ids instead of using a better index.
        return self.stored_items.filter(LessThanOrEqual(models.F("id") + 0, self.last_item_id))

    def find_first_item_id(self) -> int:
        """Return where the range of ids up to `last_item_id` starts. With no items it is empty."""
        first = self.stored_items.order_by("id").values_list("id", flat=True).first()
        return first or self.last_item_id + 1


@lru_cache(maxsize=64)
def _stored_codebook(project_id: int, seed: int, version: int) -> Codebook:
    """Read a version, which never changes. The seed tells apart projects that had one id."""
    return from_spec(CodebookVersion.objects.get(project=project_id, number=version).spec)


class Role(models.TextChoices):
    """What a member may do, in rising order: each role includes those before it."""

    ANNOTATOR = "annotator"
    CURATOR = "curator"
    ADMIN = "admin"


class Member(models.Model):
    """A person in one project. Names from a file, and people still invited, have no account."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        PAUSED = "paused"
        REMOVED = "removed"

    class Training(models.TextChoices):
        DUE = "due"
        PASSED = "passed"
        FAILED = "failed"
        EXCUSED = "excused"

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="memberships")
    name = models.CharField(max_length=200)
    # Files that name them so still load as theirs.
    former_names = models.JSONField(default=list)
    # Whom a job is giving this name's answers to.
    heir = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    quota = models.PositiveIntegerField(null=True, blank=True)
    # None of their answers count, and they are given no items. See `team/set_aside.py`.
    set_aside = models.BooleanField(db_default=False, default=False)
    recounted_at = models.DateTimeField(null=True, help_text="When `set_aside` last changed.")
    # True of annotators, and of curators and admins once they have asked for an item.
    annotates = models.BooleanField(default=False)
    answered = models.PositiveIntegerField(default=0)
    seen_version = models.PositiveIntegerField(default=0)
    training = models.CharField(max_length=10, choices=Training, default=Training.DUE)
    # What `answered` must reach for the next hidden check or repeat. 0 is not yet drawn.
    next_check = models.PositiveIntegerField(default=0)
    next_repeat = models.PositiveIntegerField(default=0)
    # No item ranked below this is open to the member, so the search for the next starts here.
    cursor = models.BigIntegerField(default=0)
    # What exports have shown them: every item labelled by then, and predictions up to this id.
    saw_labels_at = models.DateTimeField(null=True)
    saw_predictions_to = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_membership"),
            models.UniqueConstraint(fields=["project", "name"], name="one_member_per_name"),
        ]

    def __str__(self) -> str:
        return self.name

    def can(self, role: str) -> bool:
        """Whether they may do what the role may. While paused, nobody curates or administers."""
        own = Role.ANNOTATOR if self.status == self.Status.PAUSED else self.role
        return Role.values.index(own) >= Role.values.index(role)

    def storage_key(self, purpose: str) -> str:
        """Return a key for the browser's storage that no other installation here would use."""
        return f"{purpose}:{self.project.created_at.timestamp():.0f}:{self.pk}:"

    @property
    def is_curator(self) -> bool:
        return self.can(Role.CURATOR)

    @property
    def is_admin(self) -> bool:
        return self.can(Role.ADMIN)


class CodebookVersion(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    spec = models.JSONField()
    note = models.TextField(blank=True)
    author = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version")]


class AuditEntry(models.Model):
    """Who changed what. People are named by reference, so that a pseudonym reaches the log."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_entries")
    actor = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    subject = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    topic = models.CharField(max_length=20)
    detail = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
