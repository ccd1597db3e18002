FROM python:3.12-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /venv && /venv/bin/pip install --no-cache-dir .

FROM python:3.12-slim
RUN useradd --uid 1000 --create-home lab && install -d -o lab /data
COPY --from=build /venv /venv
# The compiled solvers are kept in the volume, so only its first start has to compile them.
ENV PATH=/venv/bin:$PATH \
    DESCENT_LAB_HOST=0.0.0.0 \
    DESCENT_LAB_PORT=8000 \
    DESCENT_LAB_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/data/compiled
USER 1000
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
    CMD ["python", "-c", "import os, urllib.request as u; u.urlopen(f\"http://127.0.0.1:{os.environ['DESCENT_LAB_PORT']}/api/health\")"]
ENTRYPOINT ["descent-lab"]
