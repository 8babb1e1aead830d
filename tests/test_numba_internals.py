"""Each of Numba's internals that `cardcoop_env.compiler` relies on, tried without any code of ours.

After an upgrade, a failure here names the internal that has changed. See cardcoop_env/compiler/README.md.
Internals are imported inside the tests, so that one which has moved fails only the tests that need it.
"""

import ast
import inspect
import operator
import pkgutil
import re
from pathlib import Path
from traceback import walk_tb
from types import SimpleNamespace
from unittest import mock

import numba
import numpy as np
import pytest
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable

ROOT = Path(__file__).parents[1]
COMPILER = ROOT / "cardcoop_env" / "compiler"
RECORD = np.dtype([("seat", "i1"), ("cards", "i1", (2, 3))])
BYTE, INT64 = ir.IntType(8), ir.IntType(64)


def names_used_in(path):
    """The dotted names of Numba and llvmlite that a file imports, or reaches through an import."""
    nodes, imported = list(ast.walk(ast.parse(path.read_text("utf-8")))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
    names = set(imported.values())
    for node in nodes:
        if isinstance(node, ast.Attribute) and re.fullmatch(r"[\w.]+", written := ast.unparse(node)):
            first, _, rest = written.partition(".")
            names.add(f"{imported.get(first)}.{rest}")
    return {name for name in names if name.partition(".")[0] in ("numba", "llvmlite")}


@pytest.mark.parametrize("name", sorted(set().union(*map(names_used_in, COMPILER.glob("*.py")))))
def test_the_name_exists(name):
    assert pkgutil.resolve_name(name) is not None


def test_only_the_compiler_reaches_into_a_dispatcher():
    """import-linter sees imports, but not what is read from a compiled function."""
    inside = re.compile(r"\.(py_func|_cache|_compile_for_args|overloads|nopython_signatures|targetoptions)\b")
    sources = [*ROOT.glob("cardcoop_env/**/*.py"), *ROOT.glob("*/cardcoop_*/**/*.py")]
    assert {path.parent for path in sources if inside.search(path.read_text("utf-8"))} == {COMPILER}


def double(number):
    return 2 * number


def allocate(length):
    return len([0] * length)


def emitted(emit, *arguments, result=types.int64, **options):
    """Compiles and runs `emit(context, builder, types, values)` on the arguments."""

    @intrinsic
    def call(typing_context, packed):
        def lower(context, builder, signature, values):
            unpacked = [builder.extract_value(values[0], index) for index in range(len(packed))]
            return emit(context, builder, packed, unpacked)

        return result(packed), lower

    return numba.njit(**options)(lambda *packed: call(packed))(*arguments)


# jit.py


def test_option_nrt_false_forbids_allocation():
    with pytest.raises(Exception, match="NRT required"):  # errors.py looks for these words
        numba.njit(_nrt=False)(allocate)(3)


@pytest.mark.parametrize(("option", "symbol"), [("no_cfunc_wrapper", "cfunc"), ("no_cpython_wrapper", "cpython")])
def test_option_leaves_out_a_wrapper(option, symbol):
    def has_wrapper(**options):
        compiled = numba.njit("int64(int64)", **options)(double)
        return re.search(rf"^define .*@\S*{symbol}", compiled.inspect_llvm((types.int64,)), re.MULTILINE) is not None

    assert has_wrapper(**{option: False}) and not has_wrapper(**{option: True})


def test_option_forceinline_marks_a_function_alwaysinline():
    assert "alwaysinline" in numba.njit("int64(int64)", forceinline=True)(double).inspect_llvm((types.int64,))


def test_config_stack_tells_typing_and_lowering_whether_the_caller_has_boundscheck():
    from numba.core.targetconfig import ConfigStack

    def is_checked():
        pass

    when_typed = []
    type_callable(is_checked)(lambda context: lambda: when_typed.append(ConfigStack().top().boundscheck) or types.int64)
    lower_builtin(is_checked)(lambda *arguments: INT64(int(ConfigStack().top().boundscheck)))
    for checked in True, False:
        when_typed.clear()
        assert numba.njit(boundscheck=checked)(lambda: is_checked())() == checked
        assert set(when_typed) == {checked}


def compiled_for_linking(function, *argument_types, **keywords):
    from numba.core.compiler import Flags, compile_extra
    from numba.core.registry import cpu_target

    flags = Flags()
    cpu_target.options.parse_as_flags(flags, {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True})
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compile_extra(*contexts, function, argument_types, None, flags, {}, **keywords)


def test_call_internal_calls_a_function_that_was_compiled_with_no_compile():
    callee = compiled_for_linking(double, types.int64)

    def emit(context, builder, kinds, values):
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, callee.signature, values)

    assert callee.entry_point is None and emitted(emit, 4) == 8


def test_a_librarys_function_takes_the_noinline_attribute():
    callee = compiled_for_linking(double, types.int64)
    callee.library.get_function(callee.fndesc.mangled_name).add_function_attribute("noinline")
    assert "noinline" in callee.library.get_llvm_str()


def test_fold_arguments_orders_keywords_defaults_and_the_rest():
    from numba.core.typing.templates import fold_arguments

    handlers = {f"{kind}_handler": lambda index, parameter, value: value for kind in ("normal", "default", "stararg")}
    assert fold_arguments(inspect.signature(lambda a, b=2, c=3: 0), [1], {"c": 4}, **handlers) == (1, 2, 4)
    assert fold_arguments(inspect.signature(lambda a, *b: 0), [1, 2, 3], {}, **handlers) == (1, (2, 3))


def test_find_referenced_environments_lists_that_of_a_function_which_prints():
    compiled = numba.njit("none(int64)")(lambda number: print(number)).overloads[types.int64,]
    assert compiled.environment in compiled._find_referenced_environments()
    assert callable(compiled.library.codegen.set_env)


def test_dispatcher_calls_compile_for_args_once_for_new_types():
    compiled, calls = numba.njit(double), []
    original = compiled._compile_for_args
    compiled._compile_for_args = lambda *arguments: calls.append(arguments) or original(*arguments)
    assert (compiled(1), compiled(2), calls) == (2, 4, [(1,)])


def test_compile_for_args_returns_an_entry_point_that_python_can_call():
    compiled = numba.njit(double)
    assert [compiled._compile_for_args(1)(3) for _ in range(2)] == [6, 6]
    assert len(compiled.overloads) == 1


def test_global_compiler_lock_is_reentrant():
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        assert numba.njit(double)(1) == 2


@pytest.fixture
def function_cache(tmp_path, monkeypatch):
    from numba.core.caching import FunctionCache

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return FunctionCache


def through(cache):
    compiled = numba.njit(double)
    compiled._cache = cache(double)
    assert compiled(1) == 2
    return compiled


def test_dispatcher_cache_is_asked_to_load_overload_and_save_overload(function_cache):
    calls = []

    class Spy(function_cache):
        def load_overload(self, signature, context):
            calls.append("load")

        def save_overload(self, signature, compiled):
            calls.append("save")

    through(Spy)
    assert calls == ["load", "save"]


def test_function_cache_index_key_with_magic_tuple_decides_a_hit(function_cache):
    def hits(extra):
        class Keyed(function_cache):
            def _index_key(self, signature, codegen):
                return signature, codegen.magic_tuple(), extra

        return through(Keyed).stats.cache_hits.total()

    assert [hits("a"), hits("a"), hits("b")] == [0, 1, 0]


def test_function_cache_flush_forgets_the_entries(function_cache):
    through(function_cache)._cache.flush()
    assert not through(function_cache).stats.cache_hits


def test_function_cache_names_files_and_symbols_by_qualname(function_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(double, "__qualname__", "double_0123abcd")
    assert "double_0123abcd" in through(function_cache).inspect_llvm((types.int64,))
    assert [file.suffix for file in sorted(tmp_path.rglob("*double_0123abcd*"))] == [".nbc", ".nbi"]


def test_function_cache_raises_runtime_error_with_nowhere_to_write(function_cache):
    with pytest.raises(RuntimeError, match="no locator"):
        function_cache(eval("lambda: 0"))


# pipeline.py


def test_a_pipeline_can_give_its_own_library_whose_steps_numba_then_calls():
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler

    calls = []

    class Spy(JITCodeLibrary):
        def _optimize_functions(self, module):
            calls.append("functions")
            module.data_layout = self._codegen._data_layout
            passes, builder = self._codegen._function_pass_manager(opt=1)
            passes.run(next(one for one in module.functions if not one.is_declaration), builder)

        def _optimize_final_module(self):
            calls.append("module")
            passes, builder = self._codegen._module_pass_manager(slp_vectorize=True)
            passes.run(self._final_module, builder)

        def _finalize_final_module(self):
            calls.append("machine code")
            self._finalized = True

    class Pipeline(Compiler):
        def define_pipelines(self):
            self.state.library = Spy(self.state.targetctx.codegen(), "spy")
            return super().define_pipelines()

    library = compiled_for_linking(double, types.int64, pipeline_class=Pipeline).library
    with numba.core.compiler_lock.global_compiler_lock:
        assert "define" in str(library._get_module_for_linking())
    assert calls == ["functions", "module", "machine code"]


def test_typing_asks_the_pipelines_typingctx_to_resolve_an_operator():
    from numba.core.compiler import Compiler
    from numba.core.utils import OPERATORS_TO_BUILTINS

    class Pipeline(Compiler):
        def define_pipelines(self):
            self.state.typingctx = spy
            return super().define_pipelines()

    spy = mock.Mock(wraps=numba.core.registry.cpu_target.typing_context)
    compiled_for_linking(double, types.int64, pipeline_class=Pipeline)
    asked = {call.args[0].typing_key for call in spy.resolve_function_type.call_args_list}
    assert asked == {operator.mul} <= OPERATORS_TO_BUILTINS.keys()


# fingerprints.py


def test_dispatcher_keeps_its_function_as_py_func():
    compiled = numba.njit(double)
    assert isinstance(compiled, numba.core.dispatcher.Dispatcher) and compiled.py_func is double


# checks.py


def with_pass(visit):
    """A pipeline that calls `visit(func_ir)` at the point where our checks go in."""
    from numba.core.compiler import CompilerBase, DefaultPassBuilder
    from numba.core.compiler_machinery import FunctionPass, register_pass
    from numba.core.untyped_passes import IRProcessing

    @register_pass(mutates_CFG=False, analysis_only=False)
    class Visit(FunctionPass):
        _name = f"visit_{id(visit)}"

        def __init__(self):
            FunctionPass.__init__(self)

        def run_pass(self, state):
            visit(state.func_ir)
            return True

    class Pipeline(CompilerBase):
        def define_pipelines(self):
            passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
            passes.add_pass_after(Visit, IRProcessing)
            passes.finalize()
            return [passes]

    return Pipeline


def test_add_pass_after_ir_processing_runs_a_pass_on_func_ir():
    names = []
    pipeline = with_pass(lambda func_ir: names.append(func_ir.func_id.func_name))
    assert (numba.njit(pipeline_class=pipeline)(double)(1), names) == (2, ["double"])


def test_compile_extra_is_given_the_python_function():
    from numba.core.compiler import Compiler

    given = []

    class Spy(Compiler):
        def compile_extra(self, function):
            given.append(function)
            return super().compile_extra(function)

    assert (numba.njit(pipeline_class=Spy)(double)(1), given) == (2, [double])


@pytest.fixture(scope="module")
def untyped():
    """The statements of a small rule, as our pass meets them. Numba goes no further, since it would rewrite them."""
    from numba.core import ir as numba_ir

    def sample(game, row):
        row[0] = game.cards[1]
        game.seat = 1 << row[2]
        row <<= np.abs(3)

    found = SimpleNamespace(ir=numba_ir, first_line=sample.__code__.co_firstlineno)

    def keep(func_ir):
        found.func_ir, found.statements = func_ir, [one for block in func_ir.blocks.values() for one in block.body]
        raise StopIteration

    with pytest.raises(StopIteration):
        numba.njit(pipeline_class=with_pass(keep))(sample)(0, 0)
    values = [one.value for one in found.statements if isinstance(one, numba_ir.Assign)]
    found.expressions = {value.op: value for value in reversed(values) if isinstance(value, numba_ir.Expr)}
    return found


def definition(untyped, variable):
    from numba.core.ir_utils import get_definition, guard

    return guard(get_definition, untyped.func_ir, variable)


def test_ir_set_item_has_target_index_value_and_loc(untyped):
    (store,) = (one for one in untyped.statements if isinstance(one, untyped.ir.SetItem))
    assert (store.target.name, definition(untyped, store.index).value) == ("row", 0)
    assert definition(untyped, store.value).op == "getitem"
    assert (store.loc.filename, store.loc.line) == (__file__, untyped.first_line + 1)


def test_ir_set_attr_has_target_attr_and_value(untyped):
    (store,) = (one for one in untyped.statements if isinstance(one, untyped.ir.SetAttr))
    assert (store.target.name, store.attr, definition(untyped, store.value).op) == ("game", "seat", "binop")


def test_ir_getitem_is_not_yet_static_and_has_value_and_index(untyped):
    load = untyped.expressions["getitem"]
    assert (definition(untyped, load.value).attr, definition(untyped, load.index).value) == ("cards", 1)


def test_ir_binop_and_inplace_binop_have_fn_and_rhs(untyped):
    shift, in_place = untyped.expressions["binop"], untyped.expressions["inplace_binop"]
    assert (shift.fn, definition(untyped, shift.rhs).op) == (operator.lshift, "getitem")
    assert (in_place.fn, definition(untyped, in_place.rhs).op) == (operator.ilshift, "call")


def test_ir_call_has_args_and_a_func_that_leads_to_a_global(untyped):
    call = untyped.expressions["call"]
    module = definition(untyped, definition(untyped, call.func).value)
    assert isinstance(module, untyped.ir.Global) and (module.name, module.value) == ("np", np)
    assert definition(untyped, call.args[0]).value == 3


def test_ir_takes_a_new_call_made_with_make_temp_and_build_definitions(capsys):
    from numba.core import ir as numba_ir
    from numba.core.ir_utils import build_definitions

    def insert_print(func_ir):
        block = func_ir.blocks[0]
        function, text, result = (block.scope.make_temp(block.loc) for _ in range(3))
        block.body[:0] = [
            numba_ir.Assign(numba_ir.Global("print", print, block.loc), function, block.loc),
            numba_ir.Assign(numba_ir.Const("inserted", block.loc), text, block.loc),
            numba_ir.Assign(numba_ir.Expr.call(function, [text], (), block.loc), result, block.loc),
        ]
        func_ir._definitions = build_definitions(func_ir.blocks)
        assert func_ir.get_definition(text).value == "inserted"

    assert numba.njit(pipeline_class=with_pass(insert_print))(double)(1) == 2
    assert capsys.readouterr().out == "inserted\n"


@pytest.mark.parametrize("checked", [True, False])
def test_context_enable_boundscheck_follows_the_option(checked):
    assert emitted(lambda context, *_: INT64(int(bool(context.enable_boundscheck))), 0, boundscheck=checked) == checked


def test_call_conv_return_user_exc_raises_under_if_unlikely():
    from numba.core import cgutils

    def emit(context, builder, kinds, values):
        with cgutils.if_unlikely(builder, builder.icmp_signed("<", values[0], INT64(0))):
            context.call_conv.return_user_exc(builder, IndexError, ("negative",))
        return values[0]

    with pytest.raises(IndexError, match="negative"):
        emitted(emit, -1, _nrt=False)


# errors.py


def failure_of(function, *arguments):
    with pytest.raises(Exception) as raised:
        numba.njit(function)(*arguments)
    return raised.value


def test_report_says_untyped_global_name_with_the_stage_and_the_line():
    def caller():
        return double(1)

    report = str(failure_of(caller))
    assert re.search(r"Untyped global name 'double'.*function", report)
    assert "Failed in nopython mode pipeline (step: " in report
    assert re.search(rf'File ".*test_numba_internals.py", line {caller.__code__.co_firstlineno + 1}:', report)


def test_report_says_no_implementation_of_function_with_the_record():
    report = str(failure_of(lambda games: games[0] + 1, np.zeros(1, RECORD)))
    assert re.search(r"No implementation of function .*\s+>>> add\(Record\(.*?;\d+;\w+\)", report)
    assert re.search(r"^\S*During: ", report, re.MULTILINE)


def test_unknown_field_is_a_key_error_from_the_record_under_a_frame_with_loc():
    def misspelt(games):
        return games[0].saet

    error = failure_of(misspelt, np.zeros(1, RECORD))
    owners = [frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__)]
    assert isinstance(error, KeyError) and list(owners[-1].fields) == ["seat", "cards"]
    assert [owner.loc.line for owner in owners if hasattr(owner, "loc")][-1] == misspelt.__code__.co_firstlineno + 1


# intrinsics.py, buffers.py and vectors.py


def test_abstract_template_with_prefer_literal_gives_lower_builtin_the_literal_value():
    from numba.core.typing.templates import AbstractTemplate, infer_global

    def note(*arguments):
        pass

    class Typing(AbstractTemplate):
        key, prefer_literal = note, True

        def generic(self, arguments, keywords):
            return types.none(*arguments)

    infer_global(note, types.Function(Typing))
    literals = []

    @lower_builtin(note, types.VarArg(types.Any))
    def lower(context, builder, signature, values):
        literals.extend(kind.literal_value for kind in signature.args)
        return context.get_dummy_value()

    assert (numba.njit(lambda: note(7, "text"))(), literals) == (None, [7, "text"])


def test_record_type_has_size_typeof_and_nested_arrays():
    record = numba.typeof(RECORD).dtype
    cards = record.typeof("cards")
    assert (record.size, record.typeof("seat").name, cards.dtype.bitwidth) == (7, "int8", 8)
    assert cards == types.NestedArray(types.int8, (2, 3)) and (cards.shape, cards.ndim, cards.nitems) == ((2, 3), 2, 6)


def test_record_value_is_a_pointer_to_its_bytes():
    def emit(context, builder, kinds, values):
        assert values[0].type == context.get_value_type(kinds[0])
        return builder.load(builder.bitcast(values[0], BYTE.as_pointer()))

    assert emitted(emit, np.array([(5, 0)], RECORD)[0], result=types.int8) == 5


def test_context_cast_extends_the_sign():
    def emit(context, builder, kinds, values):
        return context.cast(builder, values[0], kinds[0], types.int64)

    assert emitted(emit, np.int8(-3)) == -3


def test_context_make_array_gives_data_shape_and_strides():
    from numba.core import cgutils

    def emit(context, builder, kinds, values):
        array = context.make_array(kinds[0])(context, builder, values[0])
        parts = [builder.load(array.data), *cgutils.unpack_tuple(builder, array.shape)]
        return cgutils.pack_array(builder, [*parts, builder.extract_value(array.strides, 0)])

    assert emitted(emit, np.full((2, 3), 9), result=types.UniTuple(types.int64, 4)) == (9, 2, 3, 24)


def test_context_populate_array_makes_an_array_with_no_meminfo():
    kind = types.int64[::1]

    def emit(context, builder, kinds, values):
        array = context.make_array(kind)(context, builder)
        table = context.insert_unique_const(builder.module, "table", ir.ArrayType(INT64, 2)([4, 5]))
        data = builder.bitcast(table, array.data.type)
        context.populate_array(array, data=data, shape=[INT64(2)], strides=[INT64(8)], itemsize=8, meminfo=None)
        return array._getvalue()

    assert emitted(emit, 0, result=kind).tolist() == [4, 5]


def test_context_insert_unique_const_stores_a_table_once():
    def emit(context, builder, kinds, values):
        tables = [context.insert_unique_const(builder.module, "table", ir.ArrayType(INT64, 2)([4, 5])) for _ in "ab"]
        assert tables[0] is tables[1]
        return builder.load(builder.gep(tables[0], [INT64(0), values[0]]))

    assert emitted(emit, 1) == 5


def test_cgutils_alloca_once_memset_and_raw_memcpy_count_in_bytes():
    from numba.core import cgutils

    def emit(context, builder, kinds, values):
        target, source = cgutils.alloca_once(builder, INT64), cgutils.alloca_once_value(builder, values[0])
        cgutils.memset(builder, target, INT64(8), 0)
        cgutils.raw_memcpy(builder, target, source, INT64(2), 1)
        return builder.load(target)

    assert emitted(emit, -1) == 0xFFFF


def test_builder_goto_entry_block_returns_to_where_it_was():
    def emit(context, builder, kinds, values):
        with builder.goto_entry_block():
            memory = builder.alloca(INT64)
        builder.store(values[0], memory)
        return builder.load(memory)

    assert emitted(emit, 7) == 7


def test_builder_function_args_take_the_noalias_attribute():
    def emit(context, builder, kinds, values):
        data = [argument for argument in builder.function.args if isinstance(argument.type, ir.PointerType)][-1]
        assert "noalias" not in str(data)
        data.add_attribute("noalias")
        return INT64(int("noalias" in str(data)))

    assert emitted(emit, np.zeros(1)) == 1


def test_builder_shuffles_selects_and_bitcasts_vectors():
    lanes, indices = ir.VectorType(BYTE, 8), ir.VectorType(ir.IntType(32), 8)

    def emit(context, builder, kinds, values):
        first = builder.insert_element(lanes(None), BYTE(7), INT64(0))
        sevens = builder.shuffle_vector(first, first, indices(None))
        is_set = builder.icmp_unsigned("!=", builder.bitcast(values[0], lanes), lanes(None))
        return builder.bitcast(builder.select(is_set, sevens, lanes(None)), INT64)

    assert emitted(emit, 0x010001) == 0x070007


def test_builder_fmul_and_fadd_take_the_contract_flag():
    def emit(context, builder, kinds, values):
        return builder.fadd(builder.fmul(*values, flags=["contract"]), values[0], flags=["contract"])

    assert emitted(emit, 2.0, 3.0, result=types.float64) == 8.0


def test_builder_reduces_a_vector_in_any_order():
    from numba.core import cgutils

    def emit(context, builder, kinds, values):
        lanes = ir.VectorType(double := ir.DoubleType(), 3)
        kind = ir.FunctionType(double, [double, lanes])
        reduce = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.fadd.v3f64")
        return builder.call(reduce, [values[0], lanes([1.0, 2.0, 4.0])], fastmath=["reassoc"])

    assert emitted(emit, 8.0, result=types.float64) == 15.0


def test_a_type_with_a_primitive_model_takes_an_operator_from_a_further_template():
    from numba.core.typing.templates import AbstractTemplate, infer_global
    from numba.extending import models, register_model

    def doubling(number):
        pass

    class Doubling(types.Type):
        pass

    @register_model(Doubling)
    class Model(models.PrimitiveModel):
        def __init__(self, manager, kind):
            super().__init__(manager, kind, INT64)

    class Typing(AbstractTemplate):
        key = operator.add

        def generic(self, arguments, keywords):
            return types.int64(*arguments) if isinstance(arguments[0], Doubling) else None

    infer_global(operator.add, types.Function(Typing))
    type_callable(doubling)(lambda context: lambda number: Doubling("doubling"))
    lower_builtin(doubling, types.int64)(lambda context, builder, signature, values: values[0])

    @lower_builtin(operator.add, Doubling, types.Number)
    def lower(context, builder, signature, values):
        return builder.add(builder.add(*values), values[0])

    assert numba.njit(lambda first, second: (doubling(first) + second, first + second))(3, 1) == (7, 4)


# objects.py


def test_a_template_for_one_record_type_gives_it_attributes_besides_its_fields():
    from numba.core.typing.templates import AttributeTemplate, infer_getattr
    from numba.extending import lower_getattr

    dtype = np.dtype([("seat", "i8"), ("only_here", "i1")])
    record = numba.from_dtype(dtype)

    @infer_getattr
    class Attributes(AttributeTemplate):
        key = record

        def generic_resolve(self, record, name):
            return types.int64[::1] if name == "cards" else record.typeof(name)

    @lower_getattr(record, "cards")
    def lower(context, builder, record, value):
        return context.get_constant_generic(builder, types.int64[::1], np.array([4, 5]))

    read = numba.njit(lambda games: games[0].cards.size + games[0].seat)
    assert (read(np.ones(1, dtype)), read(np.ones(1, RECORD))) == (2 + 1, 6 + 1)


def test_a_constant_of_a_callable_type_is_passed_to_its_calls_and_its_bound_functions():
    from numba.core.imputils import lower_constant
    from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
    from numba.extending import lower_getattr_generic, models, register_model, typeof_impl

    class Adder:
        def add(self, number):
            pass

    class AdderType(types.Callable):
        bitwidth = 64

        def get_call_type(self, context, arguments, keywords):
            return types.int64(self, types.int64).replace(pysig=inspect.signature(Adder.add)).as_method()

        def get_call_signatures(self):
            return (), True

        def get_impl_key(self, signature):
            return Adder.add

    class Method(AbstractTemplate):
        key = staticmethod(Adder.add)

        def generic(self, arguments, keywords):
            return kind.get_call_type(None, arguments, keywords)

    @infer_getattr
    class Attributes(AttributeTemplate):
        key = AdderType

        def generic_resolve(self, kind, name):
            return types.int64 if name == "amount" else types.BoundFunction(Method, kind)

    kind, adder = AdderType("adder"), Adder()
    register_model(AdderType)(type("Model", (models.IntegerModel,), {}))
    typeof_impl.register(Adder)(lambda instance, context: kind)
    lower_constant(AdderType)(lambda context, builder, kind, instance: INT64(10))
    lower_getattr_generic(AdderType)(lambda context, builder, kind, value, name: value)
    lower_builtin(Adder.add, AdderType, types.int64)(lambda context, builder, signature, values: builder.add(*values))
    assert numba.njit(lambda: (adder(1), adder.add(2), adder.amount))() == (11, 12, 10)


# bits.py


def test_builder_ctpop_cttz_and_ctlz_are_defined_for_zero():
    from numba.core import cgutils

    def emit(context, builder, kinds, values):
        zeros = [count(values[0], cgutils.false_bit) for count in (builder.cttz, builder.ctlz)]
        return cgutils.pack_array(builder, [builder.ctpop(values[0]), *zeros])

    assert emitted(emit, 0, result=types.UniTuple(types.int64, 3)) == (0, 64, 64)


def test_iternext_impl_drives_a_simple_iterator_type_with_a_struct_model():
    from numba.core import cgutils
    from numba.core.imputils import RefType, iternext_impl
    from numba.extending import models, register_model

    def countdown(start):
        pass

    class Countdown(types.SimpleIteratorType):
        pass

    @register_model(Countdown)
    class Model(models.StructModel):
        def __init__(self, manager, kind):
            super().__init__(manager, kind, [("left", types.EphemeralPointer(types.int64))])

    type_callable(countdown)(lambda context: lambda start: Countdown("countdown", types.int64))

    @lower_builtin(countdown, types.int64)
    def start(context, builder, signature, values):
        iterator = cgutils.create_struct_proxy(signature.return_type)(context, builder)
        iterator.left = cgutils.alloca_once_value(builder, values[0])
        return iterator._getvalue()

    @lower_builtin("iternext", Countdown)
    @iternext_impl(RefType.UNTRACKED)
    def advance(context, builder, signature, values, result):
        iterator = cgutils.create_struct_proxy(signature.args[0])(context, builder, value=values[0])
        left = builder.load(iterator.left)
        result.set_valid(builder.icmp_signed(">", left, INT64(0)))
        result.yield_(left)
        builder.store(builder.sub(left, INT64(1)), iterator.left)

    @numba.njit
    def digits(start):
        number = 0
        for digit in countdown(start):
            number = 10 * number + digit
        return number

    assert digits(3) == 321
