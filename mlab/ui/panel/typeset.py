"""LaTeX to pictures. `to_svg` is slow, so it runs in the worker."""

import math
import re
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

_SIZE = 15
_LONGEST, _MOST_GROUPS, _WIDEST = 600, 80, 2_000
_MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
_REFUSED = r"\text{[formula too long, or with macros]}"
_FAULTY = r"\text{[formula with a mistake]}"
_INK = "#010203"  # a stand-in, swapped for the theme's colour
_AXIS = 0.29 * _SIZE  # the height above the baseline that Qt centres an image on


@lru_cache(4096)
def to_svg(latex: str, inline: bool = False) -> str:
    """Lessons come from anyone, so a formula that cannot be set says so."""
    try:
        if (
            len(latex) > _LONGEST
            or latex.count("{") > _MOST_GROUPS
            or _MACRO.search(latex)
        ):
            return _set(_REFUSED, inline)
        return _set(latex, inline)
    except Exception:  # the library raises many kinds
        return _set(_FAULTY, inline)


def is_sound(latex: str, inline: bool = False) -> bool:
    return to_svg(latex, inline) not in (to_svg(s, inline) for s in (_REFUSED, _FAULTY))


def _set(latex: str, inline: bool) -> str:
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
    size = (math.ceil(min(max(n, 1), _WIDEST) * ratio) for n in (box.width(), height))
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)  # type: ignore[call-overload]
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(0, top, box.width(), box.height()))
    return image
