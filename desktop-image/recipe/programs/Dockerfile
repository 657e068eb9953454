# Node, Zed and micromamba from conda-forge. Where no registry is reachable, install.sh runs on the host instead.
FROM mambaorg/micromamba:2-debian12-slim AS install
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends binutils
COPY conda.txt install.sh /recipe/
RUN sh /recipe/install.sh micromamba /result

FROM scratch
COPY --from=install /result/ /
