# bobbin as a container: one port serves every protocol. See docs/docker.md.
ARG GO_IMAGE=golang:1.26
ARG BASE_IMAGE=alpine:3.22
ARG HADOOP_IMAGE=apache/hadoop:3.4.2

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /bobbin ./cmd/bobbin

# With Java and Hadoop's jars, for real Java containers: docker build --target java
FROM ${HADOOP_IMAGE} AS java
COPY --from=build /bobbin /usr/local/bin/bobbin
ENV HADOOP_HOME=/opt/hadoop
USER hadoop
EXPOSE 8088
HEALTHCHECK --interval=1s --retries=10 CMD curl -fs --noproxy '*' -o /dev/null http://127.0.0.1:8088/ws/v1/cluster/info
ENTRYPOINT ["bobbin", "up", "--port", "8088", "--bind", "0.0.0.0", "--advertise", "127.0.0.1"]

FROM ${BASE_IMAGE} AS bobbin
# YARN starts every container with bash.
RUN { [ -x /bin/bash ] || apk add --no-cache bash; } && echo bobbin:x:1000:1000::/tmp:/bin/bash >>/etc/passwd
COPY --from=build /bobbin /usr/local/bin/bobbin
USER bobbin
EXPOSE 8088
HEALTHCHECK --interval=1s --retries=10 CMD wget -q -Y off -O /dev/null http://127.0.0.1:8088/ws/v1/cluster/info
ENTRYPOINT ["bobbin", "up", "--port", "8088", "--bind", "0.0.0.0", "--advertise", "127.0.0.1"]
