"""Running the migrations that a database lacks, without rebuilding every model at each step.

After each operation Django builds anew all the models that foreign keys connect to the changed
one. Here that is all of them, and it took most of an upgrade's time.
"""

from collections.abc import Callable
from typing import Any

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState


def apply_migrations() -> None:
    """Apply every migration that the database has not had."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    loader.check_consistent_history(connection)
    applied = [key for key in loader.applied_migrations if key in loader.graph.nodes]
    now = loader.project_state(applied)
    executor.migrate(loader.graph.leaf_nodes(), state=_State(now.models, now.real_apps))


def _within_one_table(change: Callable[..., None]) -> Callable[..., None]:
    def change_alone(state: "_State", *arguments: Any, **options: Any) -> None:
        state.leaves_others_alone = True
        change(state, *arguments, **options)
        state.leaves_others_alone = False

    return change_alone


class _State(ProjectState):
    """Rebuilds only the changed model, after the changes that no other table can notice."""

    leaves_others_alone = False

    add_model = _within_one_table(ProjectState.add_model)
    add_field = _within_one_table(ProjectState.add_field)
    add_index = _within_one_table(ProjectState.add_index)
    remove_index = _within_one_table(ProjectState.remove_index)
    add_constraint = _within_one_table(ProjectState.add_constraint)
    remove_constraint = _within_one_table(ProjectState.remove_constraint)

    def _find_reload_model(self, app_label: str, model_name: str, delay: bool = False) -> Any:
        if not self.leaves_others_alone:
            return super()._find_reload_model(app_label, model_name, delay)  # type: ignore[misc]
        # Django then rebuilds all the models before a data migration, which may follow relations.
        self.is_delayed = True
        return {(app_label, model_name)}
