"""A boolean that forked processes share."""

import mmap


class Flag:
    """Unlike multiprocessing's Event it has no lock, which a killed process could die holding."""

    def __init__(self) -> None:
        self._byte = mmap.mmap(-1, 1)

    def set(self, value: bool) -> None:
        self._byte[0] = value

    def __bool__(self) -> bool:
        return bool(self._byte[0])
