# An image in which CUDA projects build and run their tests with no GPU. From the repository's root:
#   docker build -f packaging/Dockerfile -t heddle .
#   docker run --rm -v "$PWD:/src" heddle heddle run program.cu

FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-pip
WORKDIR /heddle
COPY . .
RUN scripts/package /packages deb

FROM debian:bookworm-slim
COPY --from=build /packages /packages
RUN apt-get update \
 && apt-get install -y --no-install-recommends /packages/heddle_*.deb g++ cmake make git ca-certificates python3-venv python3-dev \
 && rm -rf /packages /var/lib/apt/lists/*
ENV CUDA_HOME=/opt/heddle CUDACXX=/opt/heddle/bin/nvcc PATH=/opt/heddle/bin:$PATH
WORKDIR /src
