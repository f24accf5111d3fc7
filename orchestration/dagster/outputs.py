"""Passes what one step returns to the next through the store, which is all that their workers have in common."""

import json
from typing import Any

import dagster as dg

from orchestration.dagster.observations import ShardBatch
from warehouse.store.storage import Storage


class StepOutputs(dg.IOManager):
    """Stores outputs as JSON, since a pickle would let whoever can write to the store run code on the workers."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        if obj is not None:
            with self._storage.writing(_key(context)) as path:
                path.write_text(json.dumps(obj), encoding="utf-8")

    def load_input(self, context: dg.InputContext) -> Any:
        assert context.upstream_output
        if (content := self._storage.read(key := _key(context.upstream_output))) is None:
            raise dg.Failure(f"{self._storage.place(key)} is gone; run the whole sweep again.")
        value = json.loads(content)
        return ShardBatch(*value) if context.dagster_type.typing_type is ShardBatch else value


def _key(context: dg.OutputContext) -> str:
    return f"dagster/outputs/{'/'.join(context.get_identifier())}.json".replace("[", "-").replace("]", "")
