# Stand-ins for the three public images, for machines that cannot pull them. Each does what the
# public image's documentation promises of the things that docker-compose.yml relies on.
ARG DEBIAN

FROM $DEBIAN AS python
RUN python3 -m venv /usr/local
ENV LANG=C.UTF-8 PIP_CERT=/etc/ssl/certs/ca-certificates.crt

FROM $DEBIAN AS redis
WORKDIR /data
RUN chown redis: /data
CMD ["redis-server"]

FROM $DEBIAN AS postgres
RUN ln -s /usr/lib/postgresql/*/bin /opt/postgres && rm -rf /var/lib/postgresql/*
ENV PATH=/opt/postgres:/usr/bin:/bin LANG=C.UTF-8 PGDATA=/var/lib/postgresql/18/docker
VOLUME /var/lib/postgresql
COPY postgres.sh /
ENTRYPOINT ["sh", "/postgres.sh"]
STOPSIGNAL SIGINT
CMD ["postgres"]
