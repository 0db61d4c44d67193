"""A script as esprima's tree, with links upwards and the text of each node."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from esprima.error_handler import Error
from esprima.nodes import Node as EsprimaNode
from esprima.parser import Parser

from codegen.script.rules import DYNAMIC_CODE, SYNTAX
from codegen.violations import Rule

#: An ESTree node. Absent fields read as None; `parent` is ours.
Node = Any

FUNCTIONS = ("FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression")
CALLS = ("CallExpression", "NewExpression")
LOOPS = (
    "WhileStatement",
    "DoWhileStatement",
    "ForStatement",
    "ForInStatement",
    "ForOfStatement",
    "ForAwaitStatement",
)
LINE_BREAK = re.compile(r"\r\n|[\n\r\u2028\u2029]")
MAX_DEPTH = 150
MAX_QUOTE = 80


class ParseError(Exception):
    def __init__(self, message: str, offset: int, hint: str, rule: Rule = SYNTAX) -> None:
        super().__init__(message)
        self.offset = offset
        self.hint = hint
        self.rule = rule


class Script:
    """Raises ParseError, or RecursionError if the code nests too deeply."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.root = _parse(code)
        self._by_type: dict[str, list[Node]] = defaultdict(list)
        self._index(self.root, 0)

    def nodes(self, *types: str) -> Iterator[Node]:
        """Every node of these types. An Identifier is a variable, never a key, member name or label."""
        for kind in types:
            yield from self._by_type.get(kind, ())

    def text(self, node: Node) -> str:
        return self.code[node.range[0] : node.range[1]]

    def quote(self, node: Node) -> str:
        """The node's text in backticks, short enough for a message."""
        start, end = node.range
        if end - start <= MAX_QUOTE:
            return f"`{' '.join(self.text(node).split())}`"
        half = MAX_QUOTE // 2
        return f"`{' '.join(f'{self.code[start : start + half]}...{self.code[end - half : end]}'.split())}`"

    def _index(self, node: Node, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise RecursionError
        self._by_type[node.type].append(node)
        for child in _children(node):
            child.parent = node
            self._index(child, depth + 1)


class Lines:
    def __init__(self, code: str) -> None:
        self._starts = [0, *(match.end() for match in LINE_BREAK.finditer(code))]

    def locate(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1


def ancestors(node: Node) -> Iterator[Node]:
    while node := node.parent:
        yield node


def enclosing(node: Node, types: tuple[str, ...]) -> Node:
    return next((outer for outer in ancestors(node) if outer.type in types), None)


def key_name(node: Node) -> str | None:
    """The name that a member expression, property or method spells out; None if it is computed."""
    key = node.property or node.key
    if node.computed or key is None:
        return None
    return key.name or str(key.value)


def is_assigned(node: Node) -> bool:
    parent = node.parent
    return parent.type == "UpdateExpression" or (
        parent.type == "AssignmentExpression" and parent.left is node
    )


def _parse(code: str) -> Node:
    try:
        parser = Parser(code, options={"range": True, "classProperties": True})
        # esprima would try each regular expression on Python's engine, which lacks some of JavaScript's.
        parser.scanner.testRegExp = lambda _, flags: parser.scanner.validateRegExpFlags(flags)
        # The code is parsed as the body of an async function, but with no wrapper that it could close.
        parser.context.allowAwait = parser.context.inFunctionBody = True
        return parser.parseScript()
    except Error as error:
        raise _explained(code, re.sub(r"^Line \d+: ", "", error.message), error.index or 0) from None
    except RecursionError:
        raise
    except Exception as error:
        # esprima lets Python's own errors out on some malformed tokens.
        raise _explained(code, "Invalid or unexpected token", 0) from error


def _explained(code: str, reason: str, offset: int) -> ParseError:
    if module := re.compile(r"(import|export)\b").match(code, offset):
        hint = "Leave it out: `viewer` and `Cesium` are already in scope."
        return ParseError(f"`{module[1]}` is not allowed.", offset, hint, DYNAMIC_CODE)
    if re.search(r"\bawait\s*$", code[max(0, offset - 20) : offset]):
        return ParseError(
            "`await` is inside a function that is not async.", offset, "Mark that function `async`."
        )
    near = code[offset : offset + 30].partition("\n")[0].strip()
    hint = "Write complete, plain JavaScript, with no prose, Markdown or type annotations."
    return ParseError(f"{reason}{f' at `{near}`' if near else ''}.", offset, hint)


def _children(node: Node) -> list[Node]:
    names = ("parent", "label", "meta") if node.computed else ("parent", "label", "meta", "key", "property")
    fields = (value for name, value in vars(node).items() if name not in names)
    return [
        child
        for value in fields
        for child in (value if isinstance(value, list) else (value,))
        if isinstance(child, EsprimaNode)
    ]
