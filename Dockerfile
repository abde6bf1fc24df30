FROM python:3.13-slim AS build
RUN python -m venv /opt/kmeans
COPY requirements.txt /src/
RUN /opt/kmeans/bin/pip install --no-cache-dir -r /src/requirements.txt
COPY . /src
RUN /opt/kmeans/bin/pip install --no-cache-dir --no-deps /src

FROM python:3.13-slim
COPY --from=build /opt/kmeans /opt/kmeans
RUN useradd --create-home --uid 10001 kmeans
USER 10001
WORKDIR /home/kmeans
# The cache stays writable: on another kind of processor the kernels compile again.
ENV PATH=/opt/kmeans/bin:$PATH NUMBA_CACHE_DIR=/home/kmeans/.cache/numba KMEANS_HOST=0.0.0.0
RUN python -c "import kmeans_core, matplotlib.font_manager; kmeans_core.warm_up()"
EXPOSE 8000
CMD ["kmeans", "api"]
