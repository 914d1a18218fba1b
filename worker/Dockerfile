# One image for every service. Build it from the repository's root.
FROM python:3.12-slim

# Where torch comes from. Empty is pip's own index, whose build has CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

WORKDIR /source
COPY constraints.txt .
RUN pip install --no-cache-dir --constraint constraints.txt ${TORCH_INDEX:+--index-url $TORCH_INDEX} torch
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt ".[torch,s3]"

# A new volume takes its owner from the image's folder.
RUN useradd --uid 1000 bdra && install -d --owner bdra /secrets && chmod -R a+rX /source
USER bdra
# Each container has caches of its own, whichever user it runs as.
ENV HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba PYTHONUNBUFFERED=1
WORKDIR /files
ENTRYPOINT ["sh", "/source/worker/with-secrets.sh"]
CMD ["bdra", "worker"]
