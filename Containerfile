FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY crates crates
RUN cargo build --release --locked --package podfate

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/target/release/podfate /usr/local/bin/podfate
COPY policies /usr/share/podfate/policies
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/podfate"]
