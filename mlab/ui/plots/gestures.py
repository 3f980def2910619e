"""Mouse gestures on the canvas, turned into edits."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt

from mlab.core import edits
from mlab.core.figure import Handle, Pad, Zone
from mlab.data.images import SIDE
from mlab.ui.plots.surface import HANDLE_RADIUS, marker_scale
from mlab.ui.plots.touch import Hit, Touch, hit
from mlab.ui.session import Session

if TYPE_CHECKING:
    from mlab.ui.plots.canvas import Canvas

REACH = 24.0  # of the brush and eraser, in pixels
_GRAB = 9.0
_SLOP = 4.0  # a press that strays less than this is a click
_BRUSH_GAP = 9.0  # pixels of stroke per point

Button = Qt.MouseButton
Follow = Callable[[np.ndarray], None]


class Gestures:
    def __init__(self, canvas: "Canvas", session: Session) -> None:
        self.tool = "point"  # or brush, erase, slide
        self.class_index = 0
        self._canvas, self._session = canvas, session
        self._spray = np.random.default_rng(0)
        self._gesture = object()
        self._button: Button | None = None
        self._follow: Follow | None = None
        self._click: Follow | None = None
        self._start = self._last = np.zeros(2)
        self._dragging = False

    @property
    def active(self) -> bool:
        return self._button is not None

    def cancel(self) -> None:
        self._button = self._follow = self._click = None

    def point_at(self, pixel: np.ndarray) -> int | None:
        """The row of the point under a pixel."""
        frame = self._canvas.frame
        if frame is None or frame.picture.places is None or not len(frame.problem.data):
            return None
        distance = np.hypot(*(self._canvas.axes.pixels(frame.picture.places) - pixel).T)
        row = len(distance) - 1 - int(distance[::-1].argmin())  # the one drawn on top
        reach = _GRAB * marker_scale(len(distance)) ** 0.5
        return row if distance[row] <= reach else None

    def _handle_at(self, pixel: np.ndarray) -> Handle | None:
        frame, axes = self._canvas.frame, self._canvas.axes
        for layer in frame.picture.layers if frame else ():
            if isinstance(layer, Handle) and (
                np.hypot(*(axes.pixels(layer.place) - pixel)) <= HANDLE_RADIUS + 2
            ):
                return layer
        return None

    def hit_at(self, pixel: np.ndarray) -> Hit | None:
        frame = self._canvas.frame
        if frame is None or self._handle_at(pixel):
            return None
        return hit(frame.picture.layers, self._canvas.axes, pixel)

    def _pad_at(self, pixel: np.ndarray) -> Pad | None:
        frame, place = self._canvas.frame, self._canvas.axes.places(pixel)
        for layer in frame.picture.layers if frame else ():
            if (
                isinstance(layer, Pad)
                and (np.abs(place - layer.corner - 0.5) < 0.5).all()
            ):
                return layer
        return None

    def press(self, pixel: np.ndarray, button: Button) -> None:
        frame = self._canvas.frame
        if frame is None or self.active:
            return
        if frame.picture.axes:  # a diagram goes on filling the canvas
            self._canvas.hold_still()
        self._button, self._gesture = button, object()
        self._start = self._last = pixel
        self._dragging = False
        row = self.point_at(pixel)
        if pad := self._pad_at(pixel):
            self._follow = partial(self._ink, pad, button == Button.RightButton)
            self._dragging = True
            self._follow(pixel)
        elif button == Button.RightButton:
            if row is not None:
                self._send(edits.Remove(frame.problem.data.ids[[row]]))
        elif button != Button.LeftButton:
            self._follow = self._pan
        elif self.tool in ("brush", "erase"):
            self._follow = self._brush if self.tool == "brush" else self._erase
            self._dragging = True
            self._follow(pixel)
        elif self.tool == "slide":
            self._follow = self._slide
        elif found := self.hit_at(pixel):
            touch = Touch(found, self._canvas.axes, pixel, self._canvas, self._session)
            self._follow, self._click = touch.move, lambda pixel: touch.release()
            self._dragging = isinstance(found.layer, Zone)
        elif handle := self._handle_at(pixel):
            self._follow = self._carry(
                np.asarray(handle.place),
                lambda to: edits.Set(
                    handle.pick(*to) if handle.pick else {handle.param: to}
                ),
            )
        elif row is not None and frame.picture.places is not None:
            id = int(frame.problem.data.ids[row])
            self._follow = self._carry(
                frame.picture.places[row], lambda to: edits.Move(id, to)
            )
        elif frame.picture.click:
            self._follow = partial(self._place, frame.picture.click)
            self._follow(pixel)
        elif frame.picture.axes:
            self._follow = self._pan
            self._click = None if frame.picture.places is None else self._add

    def move(self, pixel: np.ndarray) -> None:
        self._dragging |= bool(np.hypot(*(pixel - self._start)) > _SLOP)
        if not self.active:
            self._set_cursor(pixel)
        elif self._follow and self._dragging and (pixel != self._last).any():
            self._follow(pixel)

    def release(self, pixel: np.ndarray, button: Button) -> None:
        if button == self._button:
            self.move(pixel)
            if self._click and not self._dragging:
                self._click(self._start)
            self.cancel()

    def _set_cursor(self, pixel: np.ndarray) -> None:
        shape = Qt.CursorShape.CrossCursor
        if self.tool == "slide":
            shape = Qt.CursorShape.SizeAllCursor
        elif self.tool == "point" and self.hit_at(pixel):
            shape = Qt.CursorShape.PointingHandCursor
        elif self.tool == "point" and (
            self._handle_at(pixel) or self.point_at(pixel) is not None
        ):
            shape = Qt.CursorShape.OpenHandCursor
        self._canvas.viewport().setCursor(shape)

    def _send(self, edit: edits.Edit, replaces: bool = False) -> None:
        self._session.edit(
            [edit], gesture=self._gesture, by_hand=True, replaces=replaces
        )

    def _add(self, pixels: np.ndarray) -> None:
        places = self._canvas.axes.places(pixels.reshape(-1, 2))
        self._send(edits.Add(places, self.class_index))

    def _place(self, param: str, pixel: np.ndarray) -> None:
        self._last = pixel
        self._send(edits.Set({param: self._canvas.axes.places(pixel)}), replaces=True)

    def _ink(self, pad: Pad, erase: bool, pixel: np.ndarray) -> None:
        ends = self._canvas.axes.places(np.array([self._last, pixel])) - pad.corner
        self._last = pixel
        self._send(edits.Ink((ends * (1, -1) + (0, 1)) * SIDE, erase))

    def _carry(
        self, place: np.ndarray, edit: Callable[[tuple[float, float]], edits.Edit]
    ) -> Follow:
        grip = self._canvas.axes.pixels(place) - self._start

        def follow(pixel: np.ndarray) -> None:
            x, y = self._canvas.axes.places(pixel + grip).tolist()
            self._last = pixel
            self._send(edit((x, y)), replaces=True)

        return follow

    def _travel(self, pixel: np.ndarray) -> np.ndarray:
        """How far the pointer has come since last asked, in the data's units."""
        travel, self._last = (pixel - self._last) / self._canvas.axes.zoom, pixel
        return travel

    def _pan(self, pixel: np.ndarray) -> None:
        self._canvas.show_corners(self._canvas.corners() - self._travel(pixel))

    def _slide(self, pixel: np.ndarray) -> None:
        dx, dy = self._travel(pixel).tolist()
        self._send(edits.Shift((dx, dy)))

    def _brush(self, pixel: np.ndarray) -> None:
        """Points per length of stroke, so the hand's speed does not matter."""
        length = np.hypot(*(pixel - self._last))
        count = int(length // _BRUSH_GAP) if length else 3
        if count:
            centres = np.linspace(self._last, pixel, count + 1)[1:]
            radius, turn = self._spray.random((2, count, 1))
            angle = 2 * np.pi * turn
            rays = np.hstack([np.cos(angle), np.sin(angle)])
            self._add(centres + REACH * radius**0.5 * rays)
            self._last = pixel

    def _erase(self, pixel: np.ndarray) -> None:
        """Everything that the stroke swept, however fast it went."""
        frame = self._canvas.frame
        if frame is None or frame.picture.places is None:
            return
        pixels = self._canvas.axes.pixels(frame.picture.places)
        swept = edits.distance_to_segment(pixels, self._last, pixel) <= REACH
        self._last = pixel
        if swept.any():
            self._send(edits.Remove(frame.problem.data.ids[swept]))
