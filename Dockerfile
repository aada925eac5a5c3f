# docs/install.md says how to run this image.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -tags gms_pure_go -trimpath -ldflags=-s -o /out/usr/local/bin/sqlserver ./cmd/sqlserver \
	&& install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt \
	&& install -d -m 1777 /out/tmp \
	&& install -d -m 700 /volume/ebb

FROM scratch
COPY --from=build /out /
COPY --from=build --chown=65532:65532 /volume /var/lib
USER 65532:65532
ENV PATH=/usr/local/bin EBB_DATA_DIR=/var/lib/ebb/data EBB_LISTEN=0.0.0.0:3306 EBB_HTTP=0.0.0.0:8080
VOLUME /var/lib/ebb
EXPOSE 3306 8080
ENTRYPOINT ["sqlserver"]
