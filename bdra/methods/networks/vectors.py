"""Just enough notation to write vector loops as LLVM code from inside numba.

LLVM's vectoriser does not keep a block of sums in registers across a loop, and that is where the
kernel's speed comes from. Writing the vectors out gets it without a compiler in the install.

Everything here runs once, at compile time: a Python ``for`` over a list is unrolled, while
`Code.loop` and `Code.blocks` emit loops that run in the kernel.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_TARGET, _, _LISTED = cpu_target.target_context.codegen().magic_tuple()
_FEATURES = _LISTED.split(",")
_IS_ARM = _TARGET.startswith(("aarch64", "arm64"))
"""All of them have NEON, though on macOS LLVM lists no features."""

LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
"""Floats in one register of the processor that numba compiles for."""
REGISTERS = 32 if "+avx512f" in _FEATURES or _IS_ARM else 16

TILE = 256 // LANES
"""Vectors of rows that go forward and backward together, so that they stay in the L1 cache."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(64)
_LANE = ir.IntType(32)
_BITS = ir.VectorType(_LANE, LANES)
_FUSE = ("contract",)  # Lets a multiply and an add become one instruction.

Index = Any
"""A Python ``int``, or an LLVM integer that is known only when the kernel runs."""


def _index(value: Index) -> ir.Value:
    return _INDEX(value) if isinstance(value, int) else value


@dataclass(frozen=True)
class Vector:
    """`LANES` floats in a register."""

    builder: ir.IRBuilder
    value: ir.Value

    def __add__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fadd, other)

    def __sub__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fsub, other)

    def __rsub__(self, other: float) -> "Vector":
        return Vector(self.builder, _VECTOR(other)) - self

    def __mul__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fmul, other)

    def __truediv__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fdiv, other)

    def clip(self, limit: float) -> "Vector":
        """Bring every lane into [-limit, limit].

        Floats of one sign are ordered as their bits are, and comparing those leaves the multipliers
        free. A signed minimum bounds the positive ones, and an unsigned one the negative ones.
        """
        builder = self.builder
        bits = builder.bitcast(self.value, _BITS)
        for compare, bound in ((builder.icmp_signed, limit), (builder.icmp_unsigned, -limit)):
            bound_bits = builder.bitcast(_VECTOR(bound), _BITS)
            bits = builder.select(compare("<", bits, bound_bits), bits, bound_bits)
        return Vector(builder, builder.bitcast(bits, _VECTOR))

    def fold(self, other: "Vector", span: int) -> "Vector":
        """Add runs of ``span`` lanes in pairs: this vector's sums first, then the other's."""
        first = [lane for lane in range(2 * LANES) if lane // span % 2 == 0]
        second = [lane + span for lane in first]
        return self._shuffle(other, first) + self._shuffle(other, second)

    def _shuffle(self, other: "Vector", lanes: list[int]) -> "Vector":
        mask = ir.Constant(_BITS, lanes)
        return Vector(self.builder, self.builder.shuffle_vector(self.value, other.value, mask))

    def _apply(self, instruction: Any, other: "Vector | float") -> "Vector":
        operand = other.value if isinstance(other, Vector) else _VECTOR(other)
        return Vector(self.builder, instruction(self.value, operand, flags=_FUSE))


class Accumulator:
    """A vector that a loop adds to. LLVM keeps it in a register."""

    def __init__(self, start: Vector) -> None:
        self._builder = start.builder
        self._slot = cgutils.alloca_once_value(start.builder, start.value)

    def add(self, term: Vector) -> None:
        self._builder.store((self.total + term).value, self._slot)

    @property
    def total(self) -> Vector:
        return Vector(self._builder, self._builder.load(self._slot))


class Matrix:
    """A C-ordered float32 array, read and written as a matrix of vectors.

    With the shape (a, b, LANES) it holds the vectors themselves. With the shape (a, b) it holds
    numbers, and reading one copies it to every lane.
    """

    def __init__(self, builder: ir.IRBuilder, data: ir.Value, shape: list[ir.Value]) -> None:
        self._builder = builder
        self._holds_vectors = len(shape) == 3
        self._data = builder.bitcast(data, _VECTOR.as_pointer()) if self._holds_vectors else data
        self.height, self.width = shape[:2]

    def __getitem__(self, at: tuple[Index, Index]) -> Vector:
        builder = self._builder
        value = builder.load(self._address(*at), align=4)
        if self._holds_vectors:
            return Vector(builder, value)
        single = Vector(builder, builder.insert_element(_VECTOR(ir.Undefined), value, _LANE(0)))
        return single._shuffle(single, [0] * LANES)

    def __setitem__(self, at: tuple[Index, Index], vector: Vector) -> None:
        self._builder.store(vector.value, self._address(*at), align=4)

    def _address(self, row: Index, column: Index) -> ir.Value:
        builder = self._builder
        start = builder.gep(self._data, [builder.mul(_index(row), self.width)], inbounds=True)
        return builder.gep(start, [_index(column)], inbounds=True)


class Tile(Matrix):
    """A matrix of the shape (units, TILE, LANES), whose known width makes addresses constants."""

    def __init__(self, builder: ir.IRBuilder, data: ir.Value, shape: list[ir.Value]) -> None:
        super().__init__(builder, data, [shape[0], _INDEX(TILE), shape[2]])


class Code:
    """The function being emitted."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self._builder = builder

    def zero(self) -> Vector:
        return Vector(self._builder, _VECTOR(0.0))

    def offset(self, index: Index, by: Index) -> Index:
        return self._builder.add(_index(index), _index(by))

    def loop(self, count: Index, step: int = 1) -> Iterator[Index]:
        """Emit ``for index in range(0, count, step)`` around the caller's loop body."""
        with cgutils.for_range_slice(self._builder, _INDEX(0), _index(count), _INDEX(step)) as loop:
            yield loop[0]

    def blocks(self, count: Index, size: int) -> Iterator[list[Index]]:
        """Cover ``range(count)`` by blocks of ``size`` indices and one shorter block.

        The caller's body is emitted once per length, so each copy is fully unrolled.
        """
        builder = self._builder
        rest = builder.urem(count, _INDEX(size))
        whole = builder.sub(count, rest)
        for start in self.loop(whole, size):
            yield [self.offset(start, i) for i in range(size)]
        for length in range(1, size):
            with builder.if_then(builder.icmp_unsigned("==", rest, _INDEX(length))):
                yield [self.offset(whole, i) for i in range(length)]


def vector_function(emit: Callable[..., None]) -> Any:
    """Make ``emit(code, ...)`` callable from numba code, with arrays and integers as arguments.

    An array reaches ``emit`` as the `Matrix` or `Tile` that its parameter is annotated with.
    """
    signature = inspect.signature(emit)
    kinds = [parameter.annotation for parameter in signature.parameters.values()][1:]

    def generate(context: Any, caller: ir.IRBuilder, types_of: Any, values: Any) -> Any:
        # Inlined, the layers compete for index registers and take twice as long to compile.
        function = ir.Function(
            caller.module,
            ir.FunctionType(ir.VoidType(), [value.type for value in values]),
            caller.module.get_unique_name(emit.__name__),
        )
        function.linkage = "internal"
        function.attributes.add("noinline")
        builder = ir.IRBuilder(function.append_basic_block())

        def wrap(kind: Any, type_of: Any, value: ir.Value) -> Any:
            if not isinstance(type_of, types.Array):
                return value
            array = context.make_array(type_of)(context, builder, value)
            return kind(builder, array.data, cgutils.unpack_tuple(builder, array.shape))

        emit(Code(builder), *map(wrap, kinds, types_of.args, function.args))
        builder.ret_void()
        caller.call(function, values)
        return context.get_dummy_value()

    def typed(_: Any, *arguments: Any) -> Any:
        return types.void(*arguments), generate

    typed.__name__ = emit.__name__
    typed.__signature__ = signature  # type: ignore[attr-defined]
    return intrinsic(typed)
