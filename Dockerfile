FROM --platform=$BUILDPLATFORM golang:1.26 AS build
# The image's Go may be an earlier patch release than go.mod asks for.
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/precept-gql/precept/internal/version.release=$VERSION" \
      -o /out/precept ./cmd/precept \
    && mkdir /out/data /out/tmp

FROM scratch
# For OIDC issuers, webhooks and MongoDB over TLS. Time zones are in the binary.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/precept /usr/local/bin/precept
COPY --from=build --chown=65532:65532 /out/data /data
COPY --from=build --chown=65532:65532 /out/tmp /tmp
COPY LICENSE /LICENSE
USER 65532:65532
ENV PATH=/usr/local/bin PRECEPT_LISTEN=0.0.0.0:8090 PRECEPT_DATA_DIR=/data
WORKDIR /data
VOLUME /data
EXPOSE 8090
ENTRYPOINT ["precept"]
CMD ["serve"]
