"""PCA in a sweep: the fewest components that hold a share of the variance."""

from pydantic import Field

from bdra import columns
from bdra.decomposition import Decomposition
from bdra.experiment.inputs import Inputs
from bdra.experiment.kind import Context, Kind, Params, Reduced, Shape
from bdra.models.steps import Projection
from bdra.parameters import Parameters


class PCAParameters(Parameters):
    energy: float = Field(0.9, gt=0, le=1, description="a share above 0 and at most 1")
    scale: bool = True

    always_written = ("energy", "scale")


def _run(params: Params, inputs: Inputs, context: Context) -> Reduced:
    given, (train, test, encoding) = PCAParameters(**params), inputs.encoded()
    scale = given.scale
    decomposition = inputs.shared(
        ("pca", scale), lambda: Decomposition.of(train, scale=scale, device=context.device)
    )
    size = decomposition.size_for(given.energy)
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


def _seconds(_: Params, shape: Shape) -> float:
    return 0.003 + 1e-10 * shape.rows * shape.width * min(shape.rows, shape.width)


PREPROCESSOR = Kind("pca", "1", PCAParameters.resolve, _run, _seconds, compiles=True)
