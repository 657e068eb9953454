# Joins the two heavy stages and provisions them. Needs no network.
ARG SYSTEM
ARG PROGRAMS
FROM ${PROGRAMS} AS programs

FROM ${SYSTEM}
COPY --from=programs /opt/tools /opt/tools
ADD opencode.tgz /opt/opencode/
COPY provision.sh compile-shaders.sh plain-files.c plain-modes.c /tmp/provision/
RUN cd /tmp/provision && sh provision.sh && sh compile-shaders.sh && rm -r /tmp/provision
ENV LANG=C.UTF-8 \
  PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
ENTRYPOINT ["/opt/desk/libexec/entrypoint"]
