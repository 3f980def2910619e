"""A progress bar, if stderr is a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from mlab.core.files import Progress


@contextmanager
def bar(what: str) -> Iterator[Progress]:
    form = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(
        desc=what, total=1, bar_format=form, delay=0.5, leave=False, disable=None
    ) as shown:
        yield lambda share: shown.update(min(share, 1) - shown.n)
