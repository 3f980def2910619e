"""Images in a row, with words above and below."""

from dataclasses import replace

from mlab.core.figure import Layer, Note, frame_of_tile

PITCH = 1.2  # from one image to the next


def framed(tile: Layer, column: int, above: str, below: Note) -> list[Layer]:
    left = column * PITCH
    return [
        tile,
        frame_of_tile((left, 0)),
        Note((left + 0.5, 1), above, "muted", rise=11),
        replace(below, place=(left + 0.5, 0), rise=-13),
    ]


def sign_before(column: int, sign: str) -> Note:
    return Note((column * PITCH - (PITCH - 1) / 2, 0.5), sign, rise=0, heading=True)
