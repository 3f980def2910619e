"""Counting the frames that reach the screen."""

from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, QTimer

from tests.driver import spin

SIZE = (1440, 900)


class Watch(QObject):
    """Notes each new frame that reaches the screen, and the GUI thread's pauses."""

    def __init__(self, driver):
        super().__init__(driver.window)
        self.driver, self.painted, self.pauses = driver, [], []
        self.on_paint = lambda: None
        driver.canvas.viewport().installEventFilter(self)
        self._tick = perf_counter()
        self.timer = QTimer(self, interval=2, timerType=Qt.PreciseTimer)
        self.timer.timeout.connect(self.ticked)
        self.timer.start()
        driver.window.closed.connect(self.timer.stop)
        driver.window.closed.connect(self.painted.clear)  # frames are large

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Paint:
            self._drawn = self.driver.canvas.frame
            QTimer.singleShot(0, self, self.flushed)  # once the paint has finished
        return False

    def flushed(self):
        self.painted.append(self._drawn)
        self.on_paint()

    def ticked(self):
        now = perf_counter()
        self.pauses.append(now - self._tick)
        self._tick = now


def orbit(centre, turn, radius=0.25):
    return centre + radius * np.array([np.cos(turn), np.sin(turn)])


def drag_for(driver, watch, start, duration, least_iteration=0, radius=0.25):
    """Frames a second, under a mouse that reports 250 times a second."""
    began, mouse = perf_counter(), QTimer(interval=4, timerType=Qt.PreciseTimer)
    mouse.timeout.connect(
        lambda: driver.carry(orbit(start, 8 * (perf_counter() - began), radius))
    )
    driver.grab(start)
    watch.painted.clear()
    mouse.start()
    spin(1_000 * duration)
    mouse.stop()
    fresh = len(
        {
            id(frame.problem)
            for frame in watch.painted
            if frame.iteration >= least_iteration
        }
    )
    driver.drop(start)
    return fresh / duration
