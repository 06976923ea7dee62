# From the top of the checkout: docker build -f deploy/kubernetes/Dockerfile -t minispark .

FROM debian:12 AS build
COPY . /src
RUN /src/deploy/package.sh deb

FROM debian:12
ENV PATH=/opt/venv/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
ENV MINISPARK_STATE_DIR=/var/lib/minispark
# Python gets the versions that the build pinned. The account gets a known number, since Kubernetes
# cannot tell from a name that it is not root.
RUN --mount=from=build,source=/src/build,target=/build \
    apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv /build/packages/minispark_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv \
    && xargs /opt/venv/bin/pip install --no-cache-dir </build/venv/installed \
    && groupmod --gid 10001 minispark \
    && usermod --uid 10001 minispark \
    && mkdir -p /var/lib/minispark \
    && chown -R minispark:minispark /var/lib/minispark
USER 10001:10001
WORKDIR /var/lib/minispark
ENTRYPOINT ["minispark"]
