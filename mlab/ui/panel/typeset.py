"""LaTeX to pictures. `to_svg` is slow, so it runs in the worker."""

import math
import re
from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

_SIZE = 15
_INK = "#010203"  # a stand-in, swapped for the theme's colour
_AXIS = 0.29 * _SIZE  # the height above the baseline that Qt centres an image on


@cache
def to_svg(latex: str, inline: bool = False) -> str:
    import ziamath  # late: it loads a font

    ziamath.config.svg2 = False  # Qt reads only the older form
    # It would space a sign as it does a subtraction.
    latex = re.sub(r"([=,(]\s*)-", r"\1\\text{−}", latex)
    latex = re.sub(r"([=,(]\s*)\+", r"\1\\text{+}", latex)
    return ziamath.Latex(latex, size=_SIZE, inline=inline, color=_INK).svg()


def to_image(svg: str, ink: str, ratio: float, inline: bool = False) -> QImage:
    renderer = QSvgRenderer(svg.replace(_INK, ink).encode())
    box = renderer.viewBoxF()  # y = 0 is the baseline
    top, height = 0.0, box.height()
    if inline:  # pad it, so that centring it on the line puts it on the baseline
        half = max(-_AXIS - box.top(), box.bottom() + _AXIS)
        top, height = half + _AXIS + box.top(), 2 * half
    size = (math.ceil(length * ratio) for length in (box.width(), height))
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)  # type: ignore[call-overload]
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(0, top, box.width(), box.height()))
    return image
