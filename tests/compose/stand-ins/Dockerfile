# Stand-ins for the three public images, for machines that cannot pull them. Each does what the
# public image does in the things that docker-compose.yml relies on. BASE is Debian, with
# conda-forge's Python, PostgreSQL and Redis in /opt/programs.
ARG BASE

FROM $BASE AS python
ENV PATH=/opt/programs/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 PIP_CERT=/etc/certificates.pem

FROM python AS redis
RUN useradd --system --uid 999 redis && install -d --owner redis /data
WORKDIR /data
CMD ["redis-server"]

FROM python AS postgres
RUN useradd --system --uid 999 postgres && install -d --owner postgres --mode 1777 /var/lib/postgresql
ENV PGDATA=/var/lib/postgresql/18/docker
VOLUME /var/lib/postgresql
COPY postgres.sh /
ENTRYPOINT ["sh", "/postgres.sh"]
STOPSIGNAL SIGINT
CMD ["postgres"]
