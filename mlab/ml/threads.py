"""Sums that are split among threads round differently for each count of them."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def one_thread() -> Iterator[None]:
    """So that the window, which keeps a core for itself, gets a script's numbers."""
    usual = torch.get_num_threads()
    if usual > 1:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if usual > 1:
            torch.set_num_threads(usual)
