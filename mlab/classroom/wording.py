"""Parameters and results, as they are named to the user."""

import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any

from mlab.core.params import Choice, Number, Spec, Typed, specs
from mlab.core.points import Points
from mlab.core.words import num

LETTERS = ascii_uppercase  # of a question's choices
_ACRONYM = re.compile(r"\b(gpt|bert|kl|jsd|mse|auc|cv)\b")


def in_words(value: Any, spec: Spec | None = None) -> str:
    if isinstance(value, tuple):
        return ", ".join(in_words(part, spec) for part in value) or "none"
    if isinstance(value, str):
        choices = spec.choices if isinstance(spec, Choice) else {}
        names = spec.names if isinstance(spec, Typed) else choices
        return names.get(value, " ".join(value.split()))
    if isinstance(value, bool):
        return "on" if value else "off"
    if value is None:
        return "none" if spec else "undefined"
    return num(value, 6 if isinstance(spec, Number) else 4)


def value_in_words(quantity: str, value: Any, params: Any) -> str:
    """As the lab's own readout would put it."""
    if spec := spec_of(quantity, params):
        return in_words(value, spec)
    if isinstance(value, bool):
        return "yes" if value else "no"
    share = quantity.endswith(("accuracy", "_rate", "robust_error")) and isinstance(
        value, int | float
    )
    return f"{num(100 * value, 4)}%" if share else in_words(value)


def settings_in_words(params: Any, names: Iterable[str], data: Points) -> str:
    """Such as "Penalty C = 5". Those that do not apply to this run are left out."""
    known, names = specs(params.__class__), list(names)
    applying = [name for name in names if known[name].when(params, data)] or names
    return "; ".join(
        f"{known[name].label} = {in_words(getattr(params, name), known[name])}"
        for name in applying
    )


def spec_of(quantity: str, params: Any) -> Spec | None:
    """If it is a parameter. `params` is the lab's class of them."""
    kind, _, rest = quantity.partition(".")
    return specs(params).get(rest.partition(".")[0]) if kind == "params" else None


def title_of(quantity: str, params: Any) -> str:
    if spec := spec_of(quantity, params):
        part = quantity.split(".")[2:]
        return spec.label + {"count": ", how many", "sum": ", in all"}.get(
            "".join(part), ""
        )
    words = quantity.replace("_", " ").replace(".", ", ")
    words = _ACRONYM.sub(lambda found: found[0].upper(), words)
    return words if len(words.split()[0]) < 2 else words[0].upper() + words[1:]
