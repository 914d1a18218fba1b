"""PCA in a sweep: the fewest components that hold a share of the variance, or a number of them."""

from pydantic import Field

from bdra.data import columns
from bdra.errors import InputError
from bdra.experiment import sizes
from bdra.experiment.kind import Context, Kind, Params, Reduced, Shape
from bdra.methods.inputs import Inputs
from bdra.methods.pca import Decomposition
from bdra.models.steps import Projection
from bdra.parameters import Parameters


class PCAParameters(Parameters):
    energy: float = Field(0.9, gt=0, le=1, description="a share above 0 and at most 1")
    scale: bool = True
    components: sizes.Size | None = Field(None, description=sizes.ALLOWED)

    always_written = ("energy", "scale")


def _resolve(params: Params) -> Params:
    resolved = PCAParameters.resolve(params)
    if "components" in resolved:
        if "energy" in params:
            raise InputError("energy and components each say how many to keep. Remove one.")
        del resolved["energy"]
    return resolved


def _run(params: Params, inputs: Inputs, context: Context) -> Reduced:
    given, (train, test, encoding) = PCAParameters(**params), inputs.encoded()
    scale = given.scale
    decomposition = inputs.shared(
        ("pca", scale), lambda: Decomposition.of(train, scale=scale, device=context.device)
    )
    if given.components is None:
        size = decomposition.size_for(given.energy)
    else:
        size = min(sizes.on(inputs, given.components), len(decomposition.shares))
    projected = (columns.numbered(decomposition.project(part, size)) for part in (train, test))
    return Reduced(
        inputs.with_features(*projected),
        steps=lambda: [
            Projection(encoding=encoding, axes=decomposition.axes(size), mean=decomposition.mean)
        ],
        measure=lambda: {
            "variance": float(decomposition.shares[:size].sum()),
            "divergence": decomposition.divergence(test, size),
        },
    )


def _seconds(params: Params, shape: Shape) -> float:
    own = 0.003 + 1e-10 * shape.rows * shape.width * min(shape.rows, shape.width)
    return own + sizes.seconds(PCAParameters(**params).components, shape)


PREPROCESSOR = Kind(
    "pca",
    "1",
    _resolve,
    _run,
    _seconds,
    compiles=True,
    most_columns=lambda params: sizes.expected(PCAParameters(**params).components),
)
