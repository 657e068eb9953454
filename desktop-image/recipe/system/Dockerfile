# Debian with the desktop's packages. Where no registry is reachable, mmdebstrap makes the same from the same two files.
FROM debian:trixie-slim
# Deskhand adds apt.conf, which names the machine's mirror and authorities for this one step.
COPY . /tmp/recipe/
RUN cp /tmp/recipe/dpkg.cfg /etc/dpkg/dpkg.cfg.d/deskhand \
  && export APT_CONFIG=/tmp/recipe/apt.conf DEBIAN_FRONTEND=noninteractive \
  && apt-get update --error-on=any \
  && grep -v '^#' /tmp/recipe/packages.txt | xargs apt-get install --yes --no-install-recommends \
  && rm -rf /tmp/recipe /var/lib/apt/lists/*
