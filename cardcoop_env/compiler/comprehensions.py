"""Generator expressions, which Numba cannot compile. Each is rewritten as a call of a rule of its own, with a loop.

    any(fits(game, card) for card in hand)      becomes      loop(game, hand), where

    def loop(game, hand):
        for card in hand:
            if fits(game, card):
                return True
        return False

A generator that is not given to `any`, `all`, `sum`, `min` or `max` becomes a list of whole numbers on the stack.
"""

import ast
import inspect
import linecache
import textwrap
from collections.abc import Callable
from tokenize import TokenError
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from cardcoop_env.compiler.errors import RulesError, failures
from cardcoop_env.compiler.lists import local_list

# The outer loop only finds the first item, so that `_best` has that item's type.
_BEST = """
for _ in LOOPS:
    _value = _best = VALUE
    _best_key = KEY
    for _ in LOOPS:
        _value = VALUE
        _key = KEY
        if _key {beats} _best_key:
            _best, _best_key = _value, _key
    return _best
{if_empty}
"""
_EMPTY = "raise _RulesError('`{}` was given nothing; test for that first, or give it a `default`')"
_BODIES = {
    "any": "for _ in LOOPS:\n if VALUE: return True\nreturn False",
    "all": "for _ in LOOPS:\n if not VALUE: return False\nreturn True",
    "sum": "_total = 0\nfor _ in LOOPS:\n _total += VALUE\nreturn _total",
    "list": "_length = 0\nfor _ in LOOPS:\n _numbers[_length] = VALUE\n _length += 1\nreturn _numbers[:_length],",
}
_HELPERS = {"_RulesError": RulesError, "_local_list": local_list}
_REDUCERS = ("any", "all", "sum", "min", "max")
_files: WeakKeyDictionary[Callable[..., Any], list[str]] = WeakKeyDictionary()


def keep_source(function: Callable[..., Any]) -> None:
    """Notes a function's file as it is now. By the time that the function is compiled, it may have been edited."""
    linecache.checkcache(function.__code__.co_filename)
    _files[function] = linecache.getlines(function.__code__.co_filename, function.__globals__)


def syntax_of(function: Callable[..., Any]) -> ast.FunctionDef | None:
    """A rule's syntax tree, with the line numbers of its file. It is None if there is no source."""
    first = function.__code__.co_firstlineno
    try:
        block = "".join(inspect.getblock(_files.get(function, [])[first - 1 :]))
        indented = block[:1].isspace()
        statements = ast.parse("if True:\n" * indented + block).body
    except (SyntaxError, TokenError):
        return None
    tree = statements[0].body[0] if statements and isinstance(statements[0], ast.If) else next(iter(statements), None)
    if not isinstance(tree, ast.FunctionDef) or tree.name != function.__code__.co_name:
        return None
    return ast.increment_lineno(tree, first - 1 - indented)


def with_loops(function: Any, as_rule: Callable[[Any], Any]) -> Any:
    """The function with its generators rewritten, or itself if it has none."""
    code = function.__code__
    nested = {constant.co_name for constant in code.co_consts if isinstance(constant, CodeType)}
    if "<genexpr>" not in nested and set(code.co_names).isdisjoint(_REDUCERS):
        return function
    if not (tree := syntax_of(function)):
        if "<genexpr>" in nested or {"any", "all"} & set(code.co_names):
            advice = "generators, `any` and `all` need its source; put it in a file or a notebook, or write a loop"
            failures.append(RulesError(f"cannot compile {function.__name__}: {advice}"))
            raise failures[-1]
        return function
    cells = dict(zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True))
    rewriter = _Rewriter(function, function.__globals__ | cells | _HELPERS, as_rule)
    tree.body = [rewriter.visit(statement) for statement in tree.body]
    return rewriter.define(tree, function.__defaults__) if rewriter.loops else function


class _Rewriter(ast.NodeTransformer):
    def __init__(self, function: Any, scope: dict[str, Any], as_rule: Callable[[Any], Any]) -> None:
        self._code, self._scope, self._as_rule = function.__code__, scope, as_rule
        self._variables = {*self._code.co_varnames, *self._code.co_cellvars}
        self.loops = 0

    def define(self, tree: ast.FunctionDef, defaults: Any = None) -> FunctionType:
        tree.decorator_list = []
        module = compile(ast.fix_missing_locations(ast.Module([tree], [])), self._code.co_filename, "exec")
        code = next(part for part in module.co_consts if isinstance(part, CodeType) and part.co_name == tree.name)
        return FunctionType(code, self._scope, tree.name, defaults)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        numbers = ast.Call(ast.Name("_local_list", ast.Load()), [], [])
        call = self._loop(node, _BODIES["list"], node.generators, {"VALUE": node.elt}, {"_numbers": numbers})
        return ast.Subscript(call, ast.Constant(0), ast.Load())  # a rule may return an array only inside a tuple

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        allowed = {"key", "default"} if name in ("min", "max") else set()
        is_builtin = name in _REDUCERS and name not in self._scope and name not in self._variables
        if not is_builtin or len(node.args) != 1 or not set(keywords) <= allowed:
            return self.generic_visit(node)
        source = node.args[0]
        if isinstance(source, ast.GeneratorExp | ast.ListComp):
            loops, value = source.generators, source.elt
        else:
            loops, value = [ast.comprehension(ast.Name("_item", ast.Store()), source, [], 0)], _name("_item")
        if name in _BODIES:
            return self._loop(node, _BODIES[name], loops, {"VALUE": value}, {})
        given = {"_default": self.visit(keywords["default"])} if "default" in keywords else {}
        if_empty = "return _default" if given else _EMPTY.format(name)
        body = _BEST.format(beats="<" if name == "min" else ">", if_empty=if_empty)
        return self._loop(node, body, loops, {"VALUE": value, "KEY": _key(keywords.get("key"))}, given)

    def _loop(
        self,
        at: ast.expr,
        body: str,
        loops: list[ast.comprehension],
        parts: dict[str, ast.expr],
        given: dict[str, ast.expr],
    ) -> ast.expr:
        """A call of a new rule with this body. It is passed the `given` values, and each variable that it reads."""
        outer, own = self._variables, _names(*(loop.target for loop in loops))
        if own & _names(loops[0].iter):  # as in Python, the first source reads the variables outside the loop
            given, loops[0].iter = given | {"_source": self.visit(loops[0].iter)}, _name("_source")
        given |= {name: _name(name) for name in sorted(_names(*loops, *parts.values()) & outer - own)}
        tree = ast.parse(f"def {self._code.co_name}({', '.join(given)}):\n{textwrap.indent(body, ' ')}").body[0]
        assert isinstance(tree, ast.FunctionDef)
        for node in ast.walk(tree):
            ast.copy_location(node, at)
        self._variables = {*given, *own, "_value"}
        filled = _Filler([self.visit(loop) for loop in loops], {key: self.visit(part) for key, part in parts.items()})
        self._variables, self.loops = outer, self.loops + 1
        self._scope[name := f"_loop_{self.loops}"] = self._as_rule(self.define(filled.visit(tree)))
        return ast.copy_location(ast.Call(_name(name), list(given.values()), []), at)


class _Filler(ast.NodeTransformer):
    """Puts a generator's loops and expressions into one of the bodies above."""

    def __init__(self, loops: list[ast.comprehension], parts: dict[str, ast.expr]) -> None:
        self._loops, self._parts = loops, parts

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._parts.get(node.id, node)

    def visit_For(self, node: ast.For) -> ast.AST:
        body: list[ast.stmt] = [self.visit(statement) for statement in node.body]
        for loop in reversed(self._loops):
            for condition in reversed(loop.ifs):
                body = [ast.If(condition, body, [])]
            body = [ast.copy_location(ast.For(loop.target, loop.iter, body, []), node)]
        return body[0]


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _names(*trees: ast.AST) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _key(key: ast.expr | None) -> ast.expr:
    """What `min` or `max` compares, as an expression in `_value`."""
    if isinstance(key, ast.Lambda) and len(key.args.args) == 1:
        for node in ast.walk(key.body):
            if isinstance(node, ast.Name) and node.id == key.args.args[0].arg:
                node.id = "_value"
        return key.body
    return ast.Call(key, [_name("_value")], []) if key else _name("_value")
