"""A sweep's files as they will be, for work that takes many steps and must be committed in one."""

from collections.abc import Collection, Iterable

from warehouse.store.manifest import DataFile, Manifest
from warehouse.store.sweep_folder import SweepFolder


class StagedFolder(SweepFolder):
    """Writes its files into a sweep's folder, but keeps its commits in memory. Hold that folder's `writing` lease."""

    def __init__(self, folder: SweepFolder, files: Iterable[DataFile] = ()) -> None:
        super().__init__(folder.storage, folder.name)
        self.commit(files)

    def refresh(self) -> list[Manifest]:
        return []

    def commit(self, add: Iterable[DataFile], remove: Iterable[DataFile] = (), shards: Collection[int] = ()) -> None:
        self._apply(Manifest(list(add), [file.path for file in remove]))
