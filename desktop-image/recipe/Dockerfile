# The thin last layer: desk, and everything in files/.
ARG BASE
FROM ${BASE}
# Each script of a skill runs as a user of its own, which only the keeper may become. See src/keeper/scripts.ts.
RUN groupadd --gid 1100 skill \
  && for n in 1 2 3 4 5 6 7 8; do \
    useradd --uid 110$n --gid skill --home-dir /var/lib/skill$n --no-create-home --shell /usr/sbin/nologin skill$n \
    && install -d -o skill$n -g skill -m 0700 /var/lib/skill$n || exit 1; \
  done \
  && echo 'desk ALL=(%skill) NOPASSWD: /opt/desk/libexec/run-skill' >> /etc/sudoers \
  && ln -s /opt/desk/bin/docker-compose /opt/desk/bin/use-installed-chromium /usr/local/bin/
# Built into this npm alone: nvm refuses to work with a prefix in the environment or in the user's settings.
RUN echo 'prefix=/home/agent/.local' >> /opt/tools/lib/node_modules/npm/npmrc
# For a project that names neither, Corepack fetches pnpm and Yarn. Yarn 1 looks for npm's settings only beside Node.js.
RUN corepack enable --install-directory /usr/local/bin \
  && mkdir -p /opt/tools/etc && ln -sf /run/user/1000/desk/npmrc /opt/tools/etc/npmrc \
  && ln -s /opt/desk/desktop/shell/profile /etc/profile.d/deskhand-toolchains.sh
COPY desk/ /opt/desk/
