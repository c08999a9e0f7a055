"""This process's place among those that torchrun or msrun started."""

from __future__ import annotations

import os
from typing import NamedTuple


class Rank(NamedTuple):
    number: int
    of: int

    @property
    def folder(self) -> str:
        """For whatever each rank keeps apart: its reports and its recordings."""
        return f"rank-{self.number}"


def current_rank() -> Rank | None:
    """None in a process that runs alone."""
    if os.environ.get("MS_ROLE") == "MS_WORKER":
        names = "RANK_ID", "MS_WORKER_NUM"
    elif "LOCAL_RANK" in os.environ:  # A cluster sets the other two in every shell of a job.
        names = "RANK", "WORLD_SIZE"
    else:
        return None
    number, size = (os.environ.get(name, "") for name in names)
    is_several = number.isdecimal() and size.isdecimal() and int(size) > max(int(number), 1)
    return Rank(int(number), int(size)) if is_several else None
