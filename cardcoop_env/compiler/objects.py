"""Objects in compiled code: small classes whose methods are rules, and records with attributes that are not fields.

An object is a struct of its fields, passed by value. Its methods are inlined like any rule, so `card in game.hands[0]`
costs what the same test written out on the record would.
"""

import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin, lower_getattr, lower_getattr_generic, models, register_model, typeof_impl

from cardcoop_env.compiler.errors import no_such_field, suggestion
from cardcoop_env.compiler.fingerprints import COMPILED_FIELDS
from cardcoop_env.compiler.intrinsics import CallSite, intrinsic
from cardcoop_env.compiler.jit import call_rule, is_rule, signature_of
from cardcoop_env.compiler.lists import LIST, list_on_stack
from cardcoop_env.compiler.records import ATTACHED, packed_dtype

Class = TypeVar("Class", bound=type)
_CURSOR = types.UniTuple(types.int64, 2)
_with_attributes: set[Any] = set()


class _Object(types.IterableType, types.Callable):
    def __init__(self, cls: type, fields: tuple[Any, ...]) -> None:
        self.cls, self.fields = cls, dict(zip(getattr(cls, COMPILED_FIELDS), fields, strict=True))
        super().__init__(cls.__name__)

    @property
    def key(self) -> Any:
        return self.cls, *self.fields.values()

    @property
    def mangling_args(self) -> Any:
        return self.name, tuple(self.fields.values())

    def method(self, name: str) -> Any:
        return method if is_rule(method := getattr(self.cls, name, None)) else None

    @property
    def iterator_type(self) -> "_Iterator":
        return _Iterator(self)

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        call = self.method("__call__")
        return call and signature_of(call, (self, *map(types.unliteral, arguments)), keywords).as_method()

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return self.method("__call__")


@register_model(_Object)
class _ObjectModel(models.PrimitiveModel):
    """Numba's own struct would copy a record that it holds, whenever it is returned."""

    def __init__(self, manager: Any, kind: _Object) -> None:
        fields = [manager.lookup(field).get_value_type() for field in kind.fields.values()]
        super().__init__(manager, kind, ir.LiteralStructType(fields))


def _struct(context: Any, builder: Any, kind: _Object, values: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, values, context.get_value_type(kind))


def compiled_class(*fields: str) -> Callable[[Class], Class]:
    """A decorator for a class that compiled code may use: these fields, and the methods that are marked as rules.

    Compiled code makes an instance from the fields' values, in order, and takes a global instance as a constant. It can
    loop over one that has two rules. `_start(self, room)` gives a cursor, which is a pair of whole numbers, and may
    keep more in the list `room`. `_next(self, room, cursor)` gives whether there is an item, that item and a cursor.
    """

    def register(cls: Class) -> Class:
        setattr(cls, COMPILED_FIELDS, fields)

        @typeof_impl.register(cls)
        def type_of(instance: Any, context: Any) -> _Object:
            return _Object(type(instance), tuple(numba.typeof(getattr(instance, field)) for field in fields))

        intrinsic(cls, lambda *given: _Object(cls, tuple(map(types.unliteral, given))))(
            lambda call: _struct(call.context, call.builder, call.result, call.values)
        )
        return cls

    return register


@lower_constant(_Object)
def _constant(context: Any, builder: Any, kind: _Object, instance: Any) -> Any:
    fields = kind.fields.items()
    values = [context.get_constant_generic(builder, field, getattr(instance, name)) for name, field in fields]
    return _struct(context, builder, kind, values)


@cache
def _bound(kind: _Object, method: Any) -> Any:
    class Method(AbstractTemplate):
        key = staticmethod(method)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return signature_of(method, (kind, *arguments), keywords).as_method()

    return types.BoundFunction(Method, kind)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _Object

    def generic_resolve(self, kind: _Object, name: str) -> Any:
        member: Any = getattr(kind.cls, name, None)
        if is_rule(getattr(member, "fget", None)):
            return signature_of(member.fget, (kind,)).return_type
        if not is_rule(member) and name not in kind.fields:
            known = [name for name in dir(kind.cls) if name[0] != "_" and name != COMPILED_FIELDS]
            raise numba.TypingError(f"Unknown attribute {name!r} of type {kind}; {suggestion(name, known)}")
        return _bound(kind, member) if is_rule(member) else kind.fields[name]


@lower_getattr_generic(_Object)
def _attribute(context: Any, builder: Any, kind: _Object, value: Any, name: str) -> Any:
    if name in kind.fields:
        return builder.extract_value(value, list(kind.fields).index(name))
    return call_rule(context, builder, getattr(kind.cls, name).fget, (kind,), [value])


def _add_operator(operation: Callable[..., Any], name: str, operands: int, negated: bool = False) -> None:
    """Sends an operator to the method of that name. Equality also finds it on the right."""
    symmetric = name == "__eq__"

    def in_order(kinds: Any, parts: Any) -> tuple[Any, ...]:
        return tuple(parts[::-1] if symmetric and not isinstance(kinds[0], _Object) else parts)

    class Typing(AbstractTemplate):
        key = operation

        def generic(self, arguments: Any, keywords: Any) -> Any:
            kinds = in_order(arguments, arguments) if len(arguments) == operands else [None]
            method = isinstance(kinds[0], _Object) and kinds[0].method(name)
            return signature_of(method, kinds).return_type(*arguments) if method else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kinds = in_order(signature.args, signature.args)
        result = call_rule(context, builder, kinds[0].method(name), kinds, in_order(signature.args, values))
        return builder.not_(result) if negated else result

    infer_global(operation, types.Function(Typing))
    lower_builtin(operation, _Object, *[types.Any] * (operands - 1))(lower)
    if symmetric:
        lower_builtin(operation, types.Integer, _Object)(lower)


_add_operator(len, "__len__", 1)
_add_operator(int, "__int__", 1)
_add_operator(bool, "__bool__", 1)
_add_operator(operator.not_, "__bool__", 1, negated=True)
_add_operator(operator.getitem, "__getitem__", 2)
_add_operator(operator.contains, "__contains__", 2)
_add_operator(operator.eq, "__eq__", 2)
_add_operator(operator.ne, "__eq__", 2, negated=True)


class _Iterator(types.SimpleIteratorType):
    def __init__(self, owner: _Object) -> None:
        if not owner.method("_next"):
            raise numba.TypingError(f"compiled code cannot loop over this {owner}; loop over range(len(...))")
        self.owner = owner
        super().__init__(
            f"iterator of {owner}", signature_of(owner.method("_next"), (owner, LIST, _CURSOR)).return_type[1]
        )

    @property
    def key(self) -> Any:
        return self.owner


@register_model(_Iterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Iterator) -> None:
        members = [("owner", kind.owner), ("room", LIST), ("cursor", types.EphemeralPointer(_CURSOR))]
        super().__init__(manager, kind, members)


@lower_builtin("getiter", _Object)
def _start_loop(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (owner,), iterator = signature.args, cgutils.create_struct_proxy(signature.return_type)(context, builder)
    iterator.owner, iterator.room = values[0], list_on_stack(CallSite(context, builder, LIST(), ()))
    cursor = call_rule(context, builder, owner.method("_start"), (owner, LIST), [iterator.owner, iterator.room])
    iterator.cursor = cgutils.alloca_once_value(builder, cursor)
    return iterator._getvalue()


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.UNTRACKED)
def _next_item(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    owner = signature.args[0].owner
    iterator = cgutils.create_struct_proxy(signature.args[0])(context, builder, value=values[0])
    arguments = [iterator.owner, iterator.room, builder.load(iterator.cursor)]
    found = call_rule(context, builder, owner.method("_next"), (owner, LIST, _CURSOR), arguments)
    more, item, cursor = cgutils.unpack_tuple(builder, found, 3)
    result.set_valid(more)
    result.yield_(item)
    builder.store(cursor, iterator.cursor)


def attach(declaration: type, attributes: Mapping[str, Any]) -> None:
    """Gives a record attributes besides its fields. Each is a constant, or a rule that makes it from the record.

    Records are told apart by their fields alone, so the name of this one's last field must stand for the attributes.
    """
    dtype = packed_dtype(declaration)
    record = numba.from_dtype(dtype)
    ATTACHED.setdefault((dtype.names or ())[-1], attributes)
    if record in _with_attributes:
        return
    _with_attributes.add(record)

    def type_of(value: Any) -> Any:
        if is_rule(value):
            return signature_of(value, (record,)).return_type
        return types.literal(value) if type(value) is int else numba.typeof(value)

    @infer_getattr
    class Attributes(AttributeTemplate):
        key = record

        def generic_resolve(self, record: Any, name: str) -> Any:
            if name not in attributes and name not in record.fields:
                raise numba.TypingError(no_such_field(name, [*record.fields, *attributes]))
            return type_of(attributes[name]) if name in attributes else record.typeof(name)

    for name, value in attributes.items():

        @lower_getattr(record, name)
        def lower(context: Any, builder: Any, record: Any, game: Any, value: Any = value) -> Any:
            if is_rule(value):
                return call_rule(context, builder, value, (record,), [game])
            if isinstance(value, np.dtype):
                return context.get_dummy_value()
            return context.get_constant_generic(builder, types.unliteral(type_of(value)), value)
