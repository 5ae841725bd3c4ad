from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class User(AbstractUser):
    """An account. `is_superuser` marks an admin of the whole installation."""

    # Its password came through the link of a project's admin, who could have used it themselves.
    unvouched = models.BooleanField(db_default=False, default=False)
    # Made by a crowd's link. It has no password, and `crowd.confinement` keeps it to its own work.
    is_worker = models.BooleanField(db_default=False, default=False)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="username_in_any_case")]


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Identity(models.Model):
    """Who an account is at an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity")]


class Link(models.Model):
    """A secret address that lets whoever opens it do one thing. Only its hash is kept."""

    class Purpose(models.TextChoices):
        FIRST_ADMIN = "first_admin"
        INVITE = "invite"
        PASSWORD = "password"
        DEMO = "demo"

    purpose = models.CharField(max_length=12, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    member = models.ForeignKey("Member", models.CASCADE, null=True, related_name="links")
    # The admin who made it. None for the command line.
    issuer = models.ForeignKey("Member", models.CASCADE, null=True, related_name="issued_links")
    expires_at = models.DateTimeField()
