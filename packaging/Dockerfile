# An image in which CUDA projects build and run their tests with no GPU. From the repository's root:
#   docker build -f packaging/Dockerfile -t heddle .
#   docker run --rm -v "$PWD:/src" heddle heddle run program.cu

FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make ca-certificates
COPY . /heddle
RUN make -C /heddle package

FROM debian:bookworm-slim
COPY --from=build /heddle/build/heddle_*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/heddle_*.deb libomp-22-dev libopenblas0 cmake make \
 && rm -rf /tmp/heddle_*.deb /var/lib/apt/lists/*
ENV CUDA_HOME=/opt/heddle CUDACXX=/opt/heddle/bin/nvcc PATH=/opt/heddle/bin:$PATH
WORKDIR /src
