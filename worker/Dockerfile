# One image for every service. Build it from the repository's root.
ARG PYTHON_IMAGE=python:3.12-slim
FROM $PYTHON_IMAGE

# These come first, since some engines go through every file of the image at each step.
# A new volume takes its owner from the image's folder.
RUN useradd --uid 1000 bdra && install -d --owner bdra /secrets /web
# Each container has caches of its own, whichever user it runs as.
ENV HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba PYTHONUNBUFFERED=1
WORKDIR /files
ENTRYPOINT ["sh", "/source/worker/with-secrets.sh"]
CMD ["bdra", "worker"]

# Where torch comes from. Empty is pip's own index, whose build has CUDA, and "none" leaves it out.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt /source/
RUN [ "$TORCH_INDEX" = none ] || pip install --no-cache-dir --constraint /source/constraints.txt ${TORCH_INDEX:+--index-url $TORCH_INDEX} torch
# A CUDA build brings Triton, which needs a C compiler for its launcher.
RUN ! pip show --quiet triton 2>/dev/null \
    || (apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev && rm -r /var/lib/apt/lists)

# The dependencies have a layer of their own, so that new source does not fetch them again.
COPY pyproject.toml /source/
RUN python -c "import tomllib; p = tomllib.load(open('/source/pyproject.toml', 'rb'))['project']; print(*p['dependencies'], *p['optional-dependencies']['s3'], sep='\n')" | pip install --no-cache-dir --requirement /dev/stdin

COPY . /source
# The kernels are for the processor that builds the image. On another kind, a container compiles its own.
RUN pip install --no-cache-dir --no-deps /source \
    && sed -i 's/\r$//' /source/worker/*.sh && chmod -R a+rX /source \
    && python -m bdra_worker.precompile && chmod -R a+rwX /tmp/numba
USER bdra
