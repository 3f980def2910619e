import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:  # each process has one core
    os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile(
    "mlab", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("mlab")


@pytest.fixture
def open_window(qtbot, tmp_path):
    """Opens real windows, with settings of their own, and closes them afterwards."""
    from PySide6.QtCore import QSettings

    from tests.driver import Driver

    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(tmp_path))
    opened = []

    def open_(*arguments, **options):
        opened.append(Driver(*arguments, **options))
        return opened[-1]

    yield open_
    for driver in opened:
        driver.window.close()
