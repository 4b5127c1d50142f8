FROM rust:1.100-trixie AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    HEADROOM_REQUIRE_ISLANDS=1 cargo build --release --locked && install --strip target/release/headroom /headroom

FROM debian:trixie-slim
# Postgres is for `backup` and `restore`, and for running without DATABASE_URL. Debian has no 18, so it comes from the
# Postgres project's own repository. 17 opens a private Postgres that an earlier image made.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl postgresql-common \
    && echo 'create_main_cluster = false' >> /etc/postgresql-common/createcluster.conf \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install --yes --no-install-recommends postgresql-17 postgresql-18 \
    && rm -rf /var/lib/apt/lists/* /etc/ssl/private/ssl-cert-snakeoil.key \
    && useradd --uid 10001 --home-dir /var/lib/headroom --create-home headroom
COPY --from=build /headroom /usr/local/bin/headroom
USER 10001
ENV PATH=/usr/lib/postgresql/18/bin:$PATH
ENV HEADROOM_DATA_DIR=/var/lib/headroom
VOLUME /var/lib/headroom
EXPOSE 3000
HEALTHCHECK --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:3000/readyz"]
ENTRYPOINT ["headroom"]
CMD ["serve", "--listen", "0.0.0.0:3000"]
