"""Gathers mlab's own source for some names, and all that they use, into one module."""

import ast
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

Name = tuple[str, str]  # a module, and a name at its top level
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Module:
    def __init__(self, name: str) -> None:
        spec = find_spec(name)
        assert spec is not None and spec.origin is not None
        self.name = name
        self.source = Path(spec.origin).read_text("utf-8").encode()
        self.tree = ast.parse(self.source)
        self._lines = self.source.splitlines(keepends=True)
        self._starts = [0]
        for line in self._lines:
            self._starts.append(self._starts[-1] + len(line))
        self.statements: dict[str, list[ast.stmt]] = {}  # those that make each name
        self.imports: dict[str, tuple[str, str | None]] = {}
        for statement in self.tree.body:
            self._note(statement)

    def _note(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Import(names=names):
                self.imports |= {a.asname or a.name: (a.name, None) for a in names}
            case ast.ImportFrom(module=str(module), names=names):
                self.imports |= {a.asname or a.name: (module, a.name) for a in names}
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                self.statements[name] = [statement]
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                while isinstance(target, ast.Subscript):  # its key is only read
                    target = target.value
                for part in ast.walk(target):
                    if isinstance(part, ast.Name):
                        self.statements.setdefault(part.id, []).append(statement)

    def span(self, node: ast.AST) -> tuple[int, int]:
        start, end = (self._starts[n - 1] for n in (node.lineno, node.end_lineno))  # type: ignore[attr-defined]
        return start + node.col_offset, end + node.end_col_offset  # type: ignore[attr-defined]

    def lines_of(self, statement: ast.stmt) -> tuple[int, int]:
        """With its decorators, and the comments above and beside it."""
        decorators = getattr(statement, "decorator_list", [])
        first = min(node.lineno for node in (statement, *decorators)) - 1
        while first and self._lines[first - 1].startswith(b"#"):
            first -= 1
        return self._starts[first], self._starts[statement.end_lineno or 0] - 1


@cache
def module(name: str) -> Module:
    return Module(name)


def _is_own(name: str) -> bool:
    return name.partition(".")[0] == "mlab"


def _bound_in(scope: ast.AST) -> set[str]:
    """The names that a function, comprehension or class binds for itself."""
    names: set[str] = set()
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        match node := pending.pop():
            case ast.Name(ctx=ast.Store(), id=name) | ast.arg(arg=name):
                names.add(name)
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
                continue
            case ast.alias():
                names.add(node.asname or node.name)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
            case ast.Lambda():
                continue
        pending += ast.iter_child_nodes(node)
    return names


@dataclass
class _Use:
    span: tuple[int, int]
    name: Name | None  # None: delete this text
    hidden_by: frozenset[str] = frozenset()  # the local names where it stands
    hint: bool = False  # in an annotation, which is never evaluated


@dataclass
class Bundle:
    stand_ins: Mapping[Name, Name]  # the second is used wherever the first is named
    _uses: dict[tuple[str, ast.AST], list[_Use]] = field(default_factory=dict)
    _order: list[tuple[Module, ast.stmt]] = field(default_factory=list)
    _names: dict[Name, None] = field(default_factory=dict)
    _imports: dict[str, tuple[str, str | None]] = field(default_factory=dict)

    def add(self, name: Name) -> None:
        if name not in self._names:
            self._names[name] = None
            for statement in module(name[0]).statements[name[1]]:
                self.add_part(module(name[0]), statement)

    def add_part(self, home: Module, node: ast.AST) -> None:
        if (home.name, node) in self._uses:
            return
        uses = self._uses[home.name, node] = list(self._scan(home, node))
        if isinstance(node, ast.stmt):
            self._order.append((home, node))
        for use in uses:
            if use.name and not use.hint:
                self.add(use.name)

    def _resolve(self, home: Module, name: str) -> Name | Module | None:
        """What a global name means. Another library's is noted as an import."""
        if name in home.statements:
            return self.stand_ins.get((home.name, name), (home.name, name))
        if name not in home.imports:
            return None
        source, member = home.imports[name]
        if not _is_own(source):
            self._imports[name] = source, member
            return None
        assert member is not None
        return self._resolve(module(source), member) or module(f"{source}.{member}")

    def _scan(
        self,
        home: Module,
        node: ast.AST,
        local: frozenset[str] = frozenset(),
        members: frozenset[str] = frozenset(),  # of a class, which methods cannot see
        hint: bool = False,
    ) -> Iterator[_Use]:
        hidden = local | members
        match node:
            case ast.Name(id=name) if name not in hidden:
                if isinstance(found := self._resolve(home, name), tuple):
                    yield _Use(home.span(node), found, hidden, hint)
                return
            case ast.Attribute(value=ast.Name(id=name)) if name not in hidden:
                if isinstance(inner := self._resolve(home, name), Module):
                    found = self._resolve(inner, node.attr)
                    assert isinstance(found, tuple)
                    yield _Use(home.span(node), found, hidden, hint)
                    return
            case ast.Constant(value=str()) if hint and "[" in str(node.value):
                yield _Use(home.span(node), (home.name, ""), hint=True)  # becomes Any
            case ast.Call(func=ast.Name(id="param"), args=[default, _]):
                # A script has no controls, so a parameter keeps only its default.
                (start, end), (left, right) = home.span(node), home.span(default)
                yield _Use((start, left), None)
                yield from self._scan(home, default, local)
                yield _Use((right, end), None)
                return
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if (
                node in home.tree.body
            ):
                start = home.source.index(f" {name}".encode(), home.span(node)[0]) + 1
                yield _Use((start, start + len(name)), (home.name, name))
        for part, children in ast.iter_fields(node):
            inside = local, members
            if isinstance(node, ast.ClassDef) and part == "body":
                inside = local, frozenset(_bound_in(node))
            elif isinstance(node, _COMPREHENSIONS) or (
                isinstance(node, _FUNCTIONS) and part == "body"
            ):
                inside = local | _bound_in(node), frozenset()
            is_hint = hint or part in ("annotation", "returns")
            for child in children if isinstance(children, list) else [children]:
                if isinstance(child, ast.AST):
                    yield from self._scan(home, child, *inside, is_hint)

    def flat_names(self) -> dict[Name, str]:
        """A name that two modules share, or a local would hide, gets a prefix."""
        counts = Counter(name for _, name in self._names)
        uses = [use for uses in self._uses.values() for use in uses]
        hidden = {u.name for u in uses if u.name and u.name[1] in u.hidden_by}
        flat: dict[Name, str] = {}
        for place, name in self._names:
            clashes = (
                counts[name] > 1 or name in self._imports or (place, name) in hidden
            )
            parts, own = place.split(".")[1:], name
            while (clashes and own == name) or own in flat.values():
                own = _prefixed(parts.pop(), own)
            flat[place, name] = own
        return flat

    def text(self, home: Module, node: ast.AST, flat: Mapping[Name, str]) -> str:
        start, end = (
            home.lines_of(node) if isinstance(node, ast.stmt) else home.span(node)
        )
        pieces = []
        for use in sorted(self._uses[home.name, node], key=lambda use: use.span):
            new = flat.get(use.name, "Any") if use.name else ""
            pieces += [home.source[start : use.span[0]], new.encode()]
            start = use.span[1]
        return b"".join([*pieces, home.source[start:end]]).decode()

    def source(self, flat: Mapping[Name, str]) -> str:
        """Imports, then each module's share, after the modules that it needs."""
        blocks = [self._import_lines()]
        for home in self._modules():
            statements = sorted(
                (s for m, s in self._order if m is home), key=lambda s: s.lineno
            )
            title = home.name.removeprefix("mlab.").replace(".", "/")
            blocks.append(f"# ---- {title} ".ljust(88, "-"))
            simple = False
            for statement in statements:
                follows, simple = (
                    simple,
                    isinstance(statement, ast.Assign | ast.AnnAssign),
                )
                text = self.text(home, statement, flat)
                blocks.append(f"{blocks.pop()}\n{text}" if follows and simple else text)
        return "\n\n\n".join(blocks)

    def _modules(self) -> list[Module]:
        needs: dict[str, list[str]] = {home.name: [] for home, _ in self._order}
        for (place, _), uses in self._uses.items():
            if place in needs:
                needs[place] += [u.name[0] for u in uses if u.name and not u.hint]
        done: dict[str, None] = {}

        def visit(name: str, path: tuple[str, ...]) -> None:
            if name not in done and name not in path:
                for other in needs[name]:
                    visit(other, (*path, name))
                done[name] = None

        for name in needs:
            visit(name, ())
        return [module(name) for name in done]

    def _import_lines(self) -> str:
        whole: list[str] = []
        members: dict[str, set[str]] = {"typing": {"Any"}}
        for name, (source, member) in self._imports.items():
            alias = f" as {name}" * (name != (member or source))
            if member:
                members.setdefault(source, set()).add(member + alias)
            else:
                whole.append(f"import {source}{alias}")
        lines = [
            *sorted(whole),
            *(
                f"from {s} import {', '.join(sorted(m))}"
                for s, m in sorted(members.items())
            ),
        ]
        lines.sort(
            key=lambda line: (
                line.split()[1].split(".")[0] not in sys.stdlib_module_names
            )
        )
        return "\n".join(["from __future__ import annotations", "", *lines])


def _prefixed(prefix: str, name: str) -> str:
    bare = name.lstrip("_")
    lead = "_" * (bare != name)
    if bare.isupper():
        return f"{lead}{prefix.upper()}_{bare}"
    if bare[0].isupper():
        return f"{lead}{prefix.title().replace('_', '')}{bare}"
    return f"{lead}{prefix}_{bare}"
