"""Python source as syntax trees, a graph for each function. It is parsed, and never run."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator

from .._labels.table import Table
from .source import Source

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_NAME_FIELDS = "id", "attr", "arg", "name", "module", "asname", "names"
_UNREAD = ast.expr_context, ast.operator, ast.boolop, ast.unaryop
"""Whether a name is read or written follows from its place, and an operator is part of its vertex's label."""


def parse(source: Source) -> Table:
    table = Table(str(source.path), label=("type",), default_class=None, rows="functions")
    functions = list(_functions(_module(source)))
    counts = Counter(name for name, _ in functions)
    for name, function in functions:
        table.open_graph(name if counts[name] == 1 else f"{name}:{function.lineno}")
        _add_tree(table, function)
    return table


def _module(source: Source) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of the code's own faults, such as an odd escape.
            is_utf16 = source.content.startswith((b"\xff\xfe", b"\xfe\xff"))
            return ast.parse(source.text if source.encoding or is_utf16 else source.content)
    except SyntaxError as error:
        raise source.error(error.lineno, f"not Python that this interpreter reads: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise source.error(None, "it is nested deeper than Python's parser allows") from None
    except ValueError as error:
        raise source.error(None, f"not Python: {error}") from None


def _functions(module: ast.Module) -> Iterator[tuple[str, _Function]]:
    """With names such as `Class.method`, in the file's order."""
    pending: list[tuple[ast.AST, str]] = [(module, "")]
    while pending:
        node, scope = pending.pop()
        if isinstance(node, _Function):
            yield scope + node.name, node
        if isinstance(node, _Function | ast.ClassDef):
            scope += f"{node.name}."
        children = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
        pending.extend((child, scope) for child in reversed(children))


def _add_tree(table: Table, function: _Function) -> None:
    """A vertex's id is its line and its position. A function inside this one is a leaf, and a graph of its own."""
    docstring = ast.get_docstring(function)
    pending: list[tuple[ast.AST, int | None, int]] = [(function, None, function.lineno)]
    while pending:
        node, parent, line = pending.pop()
        line = getattr(node, "lineno", line)
        row = table.add_vertex(line, parent)
        table.vertex_ids[row] = f"{line}#{table.vertex_ids[row]}"
        table.describe(row, {"type": _type(node), "name": _name(node)})
        if node is function:
            table.describe(row, {"docstring": docstring})
        elif isinstance(node, _Function):
            continue
        skipped = function.body[0] if docstring is not None else None
        children = [own for own in ast.iter_child_nodes(node) if not isinstance(own, _UNREAD) and own is not skipped]
        pending.extend((child, row, line) for child in reversed(children))


def _type(node: ast.AST) -> str:
    """Such as `For`, `BinOp:Add` or `Constant:str`."""
    if isinstance(node, ast.Constant):
        return f"Constant:{type(node.value).__name__}"
    operator = getattr(node, "op", None)
    return type(node).__name__ if operator is None else f"{type(node).__name__}:{type(operator).__name__}"


def _name(node: ast.AST) -> str | None:
    """What the label leaves out, so that a renamed copy has the same one."""
    if isinstance(node, ast.Constant | ast.MatchSingleton):
        if isinstance(node.value, int) and node.value.bit_length() > 64:  # Python prints the longest only so.
            return hex(node.value)
        return ascii(node.value)
    values = [getattr(node, field, None) for field in _NAME_FIELDS]
    words = [word for value in values for word in (value if isinstance(value, list) else [value])]
    return " ".join(word for word in words if isinstance(word, str)) or None
