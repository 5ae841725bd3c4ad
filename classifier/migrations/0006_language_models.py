import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0004_answers_and_gold"),
        ("classifier", "0005_reasons"),
    ]

    operations = [
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=500, unique=True)),
                ("locked_key", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Prompt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("model", models.CharField(help_text="As its provider calls it.", max_length=200)),
                ("instructions", models.TextField(blank=True)),
                (
                    "nearest",
                    models.PositiveSmallIntegerField(
                        help_text="Gold examples to show with each item."
                    ),
                ),
                ("temperature", models.FloatField()),
                ("max_tokens", models.PositiveIntegerField(help_text="Of one reply.")),
                ("codebook_version", models.PositiveIntegerField()),
                ("text", models.TextField(help_text="The system message.")),
                ("schema", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "predictors",
                    models.ManyToManyField(related_name="prompts", to="classifier.predictor"),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prompts",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PromptExample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("answers", models.JSONField(help_text="The keys of its values, by question id.")),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.item",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examples",
                        to="classifier.prompt",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=500)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "part",
                    models.CharField(
                        choices=[
                            ("tuning", "the tuning part"),
                            ("validation", "the sealed part"),
                            ("all", "all items"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "limit",
                    models.PositiveIntegerField(
                        help_text="A random sample of so many items.", null=True
                    ),
                ),
                (
                    "repeats",
                    models.PositiveSmallIntegerField(default=1, help_text="Replies for each item."),
                ),
                (
                    "cap",
                    models.BigIntegerField(help_text="The most tokens that it may use.", null=True),
                ),
                (
                    "at_once",
                    models.PositiveSmallIntegerField(help_text="The most calls at a time."),
                ),
                ("timeout", models.FloatField(help_text="Seconds to wait for one reply.")),
                (
                    "state",
                    models.CharField(
                        choices=[("running", "Running"), ("paused", "Paused"), ("done", "Done")],
                        default="running",
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("command_seen_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "total",
                    models.PositiveIntegerField(
                        default=0, help_text="The calls that it has to make."
                    ),
                ),
                ("answered", models.PositiveIntegerField(default=0)),
                ("failed", models.PositiveIntegerField(default=0)),
                ("tokens", models.BigIntegerField(default=0)),
                ("adjustments", models.JSONField(default=list)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="classifier.prompt",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "repeat",
                    models.PositiveSmallIntegerField(
                        help_text="0 for the one that gives the prediction."
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("answers", models.JSONField(null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "failure",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("refusal", "The model refused"),
                            ("filtered", "The provider's content filter stopped it"),
                            ("length", "The reply ran out of tokens"),
                            ("broken", "The reply did not fit the schema"),
                            ("misquoted", "A quotation is not in the text"),
                            ("cut_prompt", "The server cut the prompt short"),
                            ("rejected", "The server rejected the request"),
                            ("no_reply", "No reply came"),
                        ],
                        max_length=10,
                    ),
                ),
                ("detail", models.TextField(blank=True, help_text="Of the failure.")),
                ("raw", models.TextField(blank=True)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("system_fingerprint", models.CharField(blank=True, max_length=200)),
                ("prompt_tokens", models.PositiveIntegerField(null=True)),
                ("reply_tokens", models.PositiveIntegerField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.item",
                    ),
                ),
                (
                    "prompt",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="classifier.prompt",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="classifier.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SplitText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.BigIntegerField()),
                ("sealed", models.BooleanField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="split_texts",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=500)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.member",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="llm_consents",
                        to="annotation.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "url"), name="one_consent")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="prompt",
            constraint=models.UniqueConstraint(
                fields=("project", "name", "number"), name="one_prompt"
            ),
        ),
        migrations.AddIndex(
            model_name="reply",
            index=models.Index(
                condition=models.Q(("failure", ""), _negated=True),
                fields=["prompt", "failure"],
                name="failed_replies",
            ),
        ),
        migrations.AddConstraint(
            model_name="reply",
            constraint=models.UniqueConstraint(
                fields=("prompt", "repeat", "item"), name="one_reply"
            ),
        ),
        migrations.AddConstraint(
            model_name="splittext",
            constraint=models.UniqueConstraint(
                fields=("project", "fingerprint"), name="one_split_text"
            ),
        ),
    ]
