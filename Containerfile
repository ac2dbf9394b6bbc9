# The proving service, for the CPU. docs/proofhouse/containers.md says how to run it.

FROM debian:13-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends make
COPY . /source
RUN make --directory /source package CMAKE_FLAGS=-DPROOFHOUSE_ASSAY=OFF

FROM debian:13-slim
COPY --from=build /source/build/release/proofhouse_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/proofhouse_*.deb ca-certificates \
    && rm -rf /tmp/proofhouse_*.deb /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin proofhouse \
    && install --directory --owner proofhouse --group proofhouse --mode 0700 /state \
    && install --directory /keys
USER 10001:10001
EXPOSE 8716
ENTRYPOINT ["proofhouse"]
CMD ["serve", "--listen", "0.0.0.0:8716", "--keys", "/keys", "--state", "/state"]
