"""Sums that are split among threads round differently for each count of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import LibController, ThreadpoolController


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


@cache
def _blas() -> list[LibController]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For numpy's matrix products. `threadpool_limits` is too slow per batch."""
    usual = [(library, library.get_num_threads()) for library in _blas()]
    for library, _ in usual:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, threads in usual:
            library.set_num_threads(threads)
