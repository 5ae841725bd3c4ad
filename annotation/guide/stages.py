"""Where each stage of a study stands. Other apps register theirs: see `registry`."""

from annotation.guide.registry import Stage
from annotation.guide.study import Study
from annotation.models import Member
from annotation.projects.progress import people
from annotation.words import counted


def codebook(study: Study) -> Stage:
    project, book = study.project, study.project.codebook
    # The points of a scale, such as 1 to 5, can do without definitions.
    named = [one for one in book.in_use if one.scale == "nominal"]
    nodes = {(one.id, label.node.id): label.node for one in named for label in one.labels}
    bare = sum(not node.definition for node in nodes.values())
    size = [] if book.is_plain else [counted(len(book.in_use), "question")]
    size += (
        [counted(labels, "label")] if (labels := sum(len(q.labels) for q in book.in_use)) else []
    )
    summary = f"Version {project.version}, with {' and '.join(size)}."
    if bare:
        summary += f" {counted(bare, 'definition')} {'is' if bare == 1 else 'are'} missing."
    if not study.member.is_admin:
        return Stage("done", summary, study.link("codebook:read", "Read the codebook"))
    link = study.link("codebook:edit", "Edit the codebook")
    if bare and bare == len(nodes) and not book.guidelines and not project.item_count:
        step = "Say what each label means. People agree only as far as the definitions take them."
        return Stage("under_way", summary, link, step)
    return Stage("done", summary, link)


def texts(study: Study) -> Stage:
    if count := study.project.item_count:
        link = study.admin_link("loads:upload", "Load more")
        return Stage("done", f"{counted(count, 'item')}.", link)
    step = "Load a table with a text in each row, or documents to split into sentences."
    link = study.admin_link("loads:upload", "Load texts")
    return Stage("to_do", "There are no texts yet.", link, step)


def team(study: Study) -> Stage:
    project = study.project
    joined = people(project).exclude(user=None).filter(worker=None).count()
    workers = people(project).exclude(worker=None).count()
    invited = people(project).filter(user=None, status=Member.Status.ACTIVE).count()
    summary = counted(joined, "member") + (f", and {invited:,} invited." if invited else ".")
    if workers:
        summary += f" Another {workers:,} came in by the link of a crowd."
    if project.crowds.filter(is_open=True).exists():
        summary += " A crowd's link is open."
    elif project.lone_annotator or (joined + workers + invited < 2 and not study.is_under_way):
        link = study.admin_link("team:members", "Invite someone")
        if study.is_under_way:
            return Stage("skipped", "With one annotator, agreement cannot be measured.", link)
        step = "Reliability takes two people who answer the same items, and you can be one of them."
        return Stage("to_do", f"{summary} It takes two who annotate.", link, step)
    link = study.admin_link("team:members", "Open the team")
    return Stage("under_way" if invited else "done", summary, link)


def coding(study: Study) -> Stage:
    project, member = study.project, study.member
    if not project.item_count:
        return Stage("to_do", "People answer the items one at a time, each by themselves.")
    by_model = study.counts.get("model")
    note = (
        f" Of these, {by_model:,} {'is' if by_model == 1 else 'are'} model-labelled."
        if by_model
        else ""
    )
    if study.is_coded:
        return Stage("done", f"All {counted(project.item_count, 'item')} finished.{note}")
    done = project.item_count - study.counts["open"]
    summary = f"{done:,} of {counted(project.item_count, 'item')} finished.{note}"
    link = study.annotate_link if study.has_own_work else None
    # Someone who only curates is not sent to annotate, unless the team cannot do without them.
    is_needed = member.annotates or project.active_annotators < max(project.per_item, 2)
    step = "Items are waiting for your answers." if is_needed else ""
    return Stage("under_way" if study.main_answers else "to_do", summary, link, step)


def report(study: Study) -> Stage:
    link = study.link("reliability:dashboard", "See reliability")
    if not study.main_answers and not study.is_coded:
        return Stage("to_do", "How far people agreed, the table for the paper, and your data.")
    if not study.is_coded or study.counts["disputed"]:
        step = "While the others work, see how far they agree so far."
        return Stage("under_way", "The figures follow the answers as they come in.", link, step)
    link = study.link("reliability:paper", "For the paper")
    log = study.project.audit_entries.filter(topic__in=["export", "gold", "data"])
    if log.order_by("-id").values_list("topic", flat=True).first() == "export":
        step = "The coding is finished and exported. The table for the paper is in the report."
        return Stage("done", "The data has been exported.", link, step)
    step = "The coding is finished. Take the table for the paper, and then export your data."
    return Stage("under_way", "The figures cover all the answers.", link, step)
