# Node, Zed and micromamba from conda-forge. Where no registry is reachable, install.sh runs on the host instead.
FROM mambaorg/micromamba:2-debian12-slim AS install
# Deskhand adds condarc, which names the machine's mirror and may hold its token. It removes this stage by its label.
LABEL deskhand.scratch=""
USER root
COPY . /tmp/recipe/
RUN export CONDARC=/tmp/recipe/condarc \
  && micromamba create --yes --quiet --prefix /tmp/binutils --override-channels --channel conda-forge binutils \
  && PATH="$PATH:/tmp/binutils/bin" sh /tmp/recipe/install.sh micromamba /result \
  && rm -rf /tmp/binutils /opt/conda

FROM scratch
COPY --from=install /result/ /
