"""A theorem, tested on the numbers at hand."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["holds", "violated", "not-applicable", "pending"]
    detail: str


@dataclass(frozen=True)
class Theorem:
    name: str

    def test(self, holds: object, detail: str) -> Check:
        return Check(self.name, "holds" if holds else "violated", detail)

    def not_applicable(self, why: str) -> Check:
        return Check(self.name, "not-applicable", why)

    def pending(self, detail: str) -> Check:
        return Check(self.name, "pending", detail)
