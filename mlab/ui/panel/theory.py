"""The Theory tab: a lesson in Markdown, with typeset formulas."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QTextBrowser

from mlab.ui.panel.typeset import to_image, to_svg
from mlab.ui.session import Session
from mlab.ui.theme import TEXT, theme_of

_STYLE = """
p, li {{ line-height: 22px; -qt-line-height-type: fixed; font-size: {text}px; }}
p.formula {{ line-height: 100%; -qt-line-height-type: proportional; }}
li {{ margin-bottom: 5px; }}
h1, h2, strong {{ font-weight: 600; }}
h1 {{ font-size: large; }}
h2 {{ font-size: large; margin-top: 16px; margin-bottom: 4px; }}
a {{ color: {accent}; text-decoration: none; font-weight: 600; }}
"""


@dataclass(frozen=True)
class Page:
    html: str
    formulas: tuple[tuple[str, bool], ...]  # LaTeX, and whether it is inline


@cache
def to_page(markdown: str) -> Page:
    from markdown_it import MarkdownIt  # late: the window starts without it
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    formulas: list[tuple[str, bool]] = []

    def image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        inline = tokens[index].type == "math_inline"
        formulas.append((tokens[index].content.strip(), inline))
        tag = f'<img src="formula:{len(formulas) - 1}" style="vertical-align: middle">'
        return tag if inline else f'<p class="formula" align="center">{tag}</p>'

    reader = MarkdownIt("commonmark", {"html": False}).use(dollarmath_plugin)
    for kind in ("math_inline", "math_block"):
        reader.add_render_rule(kind, image)
    return Page(reader.render(markdown), tuple(formulas))


class Theory(QTextBrowser):
    scene_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Theory")
        self.setViewportMargins(12, 8, 4, 0)
        self.document().setIndentWidth(20)
        self._session = session
        self._lesson = ""
        self._page: Page | None = None
        self.anchorClicked.connect(self._follow)

    def show_lesson(self, markdown: str) -> None:
        if markdown != self._lesson:
            self._lesson, self._page = markdown, None
            self.setPlainText("Typesetting…")
            self._session.later(partial(to_page, markdown), self._typeset)

    def _typeset(self, page: Page) -> None:
        # One chore each, so that the run goes on between them.
        for latex, inline in page.formulas:
            self._session.later(partial(to_svg, latex, inline), lambda svg: None)
        self._session.later(lambda: page, self._ready)

    def _ready(self, page: Page) -> None:
        if page is to_page(self._lesson):
            self._page = page
            self.restyle()

    def restyle(self) -> None:
        if self._page is None:
            return
        theme, document = theme_of(self), self.document()
        place = self.verticalScrollBar().value()
        document.clear()
        style = _STYLE.format(text=TEXT + 1, **theme.colours)
        document.setDefaultStyleSheet(style)
        ink, ratio = theme.colours["ink"], self.devicePixelRatioF()
        for number, (latex, inline) in enumerate(self._page.formulas):
            document.addResource(
                QTextDocument.ResourceType.ImageResource,
                QUrl(f"formula:{number}"),
                to_image(to_svg(latex, inline), ink, ratio, inline),
            )
        self.setHtml(self._page.html)
        self.verticalScrollBar().setValue(place)

    def _follow(self, link: QUrl) -> None:
        if link.scheme() == "scene":
            self.scene_chosen.emit(link.path())
