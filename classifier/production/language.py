"""Which embedding model a project's language calls for."""

from django.db.models.functions import Left

from annotation.models import Project
from classifier.learn import embeddings, languages


def embedding_of(project: Project | None) -> str:
    """Return the name of the model for its next version, unless the installation names another."""
    if project is None:
        return embeddings.DEFAULT_MODEL
    # Fingerprints are hashes, so these are a random sample, and mostly the same one each time.
    sample = project.items.order_by("fingerprint")[: languages.SAMPLED_TEXTS]
    texts = (
        () if project.language else sample.values_list(Left("text", languages.STRETCH), flat=True)
    )
    return languages.embedding_for(project.language, texts)
