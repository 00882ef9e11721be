"""How kernels are compiled and cached.

An `entry` is called from Python and kept on disk. A `kernel` is compiled into those that call it.
Neither allocates, so reference counting is off, and scratch space comes from the caller.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core import codegen, compiler, registry, types
from numba.core.types.misc import unliteral

from checker.engine.kernels.disk_cache import DiskCache

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Numba links, optimises and assembles every function with all that it calls, again at each
    level of the call graph. Doing so for entries alone is several times as quick."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """The linker takes only what is already called, so callers come before their callees."""
        callees_first: dict[Any, None] = {}

        def visit(library: Any) -> None:
            for callee in library._linking_libraries:
                if callee not in callees_first and callee is not library:
                    visit(callee)
            callees_first[library] = None

        visit(self)
        own, *callees = map(codegen.JITCodeLibrary._get_module_for_linking, reversed(callees_first))
        module = own.clone()
        for callee in callees:
            module.link_in(callee, preserve=True)
        return module


class _LinkOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), "kernel")
        return super().define_pipelines()


class _EntryLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Knowing that it sees every call of a kernel, LLVM inlines more and keeps no copies.
        Loops are short and have their own lanes, so unrolling or vectorising only slows them."""
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "private"  # or a later namesake is bound to it
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), "entry")
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class _Kernel(registry.CPUDispatcher):  # type: ignore[misc]
    """Compiled once, not once for each integer width and each literal that it is called with."""

    def __call__(self, *args: Any) -> Any:
        """From Python, a kernel runs as the plain function that it is."""
        return self.py_func(*args)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        plain = (types.int64 if isinstance(a, types.Integer) else unliteral(a) for a in args)
        return super().get_call_template(tuple(plain), kws)

    def add_overload(self, result: Any) -> None:
        result = result._replace(entry_point=object())  # without machine code, just a name for it
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result


def kernel(function: F, *, forceinline: bool = False) -> F:
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": forceinline}
    return cast(F, _Kernel(function, targetoptions=options, pipeline_class=_LinkOnlyCompiler))


def inlined(function: F) -> F:
    """A kernel that is copied into each caller."""
    return kernel(function, forceinline=True)


def entry(function: F) -> F:
    dispatcher = numba.jit(nogil=True, pipeline_class=_EntryCompiler, **_OPTIONS)(function)
    dispatcher._cache = DiskCache(function)
    return cast(F, dispatcher)
