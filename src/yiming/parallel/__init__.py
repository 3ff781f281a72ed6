"""One function over many batches of rows: on this machine's cores or on Ray, and resumable."""

from yiming.parallel.job import Job
from yiming.parallel.pool import map_in_processes
from yiming.parallel.task import Needs, Task

__all__ = ["Job", "Needs", "Task", "map_in_processes"]
