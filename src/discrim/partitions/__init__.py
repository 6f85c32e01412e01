"""One pass over rows, whether they are in memory, on disk or on a cluster."""

from discrim.partitions.local import InMemory, Partitions, Streamed

__all__ = ["InMemory", "Partitions", "Streamed"]
