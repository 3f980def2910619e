"""Sums that are split among threads round differently for each count of them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController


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
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[object]:
    """The same for numpy's matrix products."""
    return _blas().limit(limits=1)
