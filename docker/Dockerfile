# The daemon with its playground and decoder, and the command-line client. See docs/containers.md.
ARG BASE=debian:bookworm-slim
ARG BUILDER=$BUILDPLATFORM

# This stage runs on the building machine, and cross-compiles if the image is for another architecture.
FROM --platform=$BUILDER ${BASE} AS build
WORKDIR /source

# The Makefile knows the packages. Installing them before the sources are copied keeps this layer across edits.
COPY .make/install-packages.sh .make/packages.mk .make/
RUN .make/install-packages.sh make ca-certificates && make -f .make/packages.mk packages MAKECMDGOALS='playground deb'

ARG TARGETARCH
COPY .make/cross.mk .make/fetch-debian.sh .make/sysroot.sh .make/tools.mk .make/
RUN make -f .make/packages.mk -f .make/tools.mk -f .make/cross.mk packages CROSS=$TARGETARCH

# The optional secret is a further certificate authority for npm, for networks that inspect TLS.
COPY . .
RUN --mount=type=secret,id=authority \
    if [ -s /run/secrets/authority ]; then export NODE_EXTRA_CA_CERTS=/run/secrets/authority; fi \
    && make playground deb CROSS=$TARGETARCH BUILD=build CFLAGS=-O2 DECODER_CFLAGS=-O2 \
    && mkdir /package && mv build/fracture_*.deb /package

FROM ${BASE}

# A mount would spare this layer, but buildah's cache does not notice when what is mounted changes.
COPY --from=build /package /package

# The package brings the libraries that it needs. The certificates are for an S3 store behind HTTPS.
RUN apt-get -qq update \
    && DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends /package/*.deb ca-certificates \
    && rm -rf /package /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb \
    && groupadd --gid 10001 fracture \
    && useradd --uid 10001 --gid 10001 --no-log-init --home-dir /data --shell /usr/sbin/nologin fracture \
    && install -d -o 10001 -g 10001 -m 750 /data

# On this address the daemon refuses to start until it is given --token-file or --no-auth.
ENV FRACTURED_LISTEN=0.0.0.0:8080 FRACTURED_DATA=/data
USER 10001:10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["fractured", "--check"]
ENTRYPOINT ["fractured"]
