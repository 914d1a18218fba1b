"""Give numba's compiler less to do, which halves the wait on first use.

This reaches into numba, so the tests run on its lowest and its newest version.
"""

import gc
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.np import arrayobj


class _OptimisedWhole(JITCodeLibrary):  # type: ignore[misc]
    """numba's own library optimises each function alone before it optimises the module."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _OnlyForLinking(_OptimisedWhole):
    """LLVM code that is neither optimised nor made into machine code, until a kernel links it."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # It keeps a copy.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = binding.Linkage.available_externally
        super()._finalize_final_module()


class KernelCompiler(Compiler):  # type: ignore[misc]
    library = _OptimisedWhole

    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects, and searching them for garbage takes a fifth."""
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collects = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collects:
                gc.enable()


class InnerCompiler(KernelCompiler):
    """For a function that only kernels call. numba would first compile it to run alone."""

    library = _OnlyForLinking


def allocation(shape: Any, dtype: Any, *, is_cleared: bool) -> Any:
    """Return the signature and the code of an intrinsic that makes an array."""
    kind = types.Array(dtype.dtype, 1 if isinstance(shape, types.Integer) else len(shape), "C")

    def generate(context: Any, builder: ir.IRBuilder, _: Any, values: Any) -> Any:
        sizes = arrayobj._parse_shape(context, builder, shape, values[0])
        array = arrayobj._empty_nd_impl(context, builder, kind, sizes)
        if is_cleared:
            cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
        return array._getvalue()

    return kind(shape, dtype), generate
