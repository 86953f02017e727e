#!/usr/bin/env bash
# Does the last stage of ./Containerfile without a daemon, and writes the image as `docker save` would.
# PROGRAM stands in for what the earlier stage builds, and the libraries that it needs for the base image.
# usage: pack.sh PROGRAM NAME ARCHIVE
set -euo pipefail
program=$1 name=$2 archive=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root user='' entrypoint=null

while read -r instruction rest; do
  read -r -a words <<< "$rest"
  case "$instruction $rest" in
    FROM*) for library in $(ldd "$program" | grep -o '/[^ ]*'); do install -D "$library" "$root$library"; done ;;
    'COPY --from='*) install -D --strip "$program" "$root${words[2]}" ;;
    COPY*) mkdir -p "$root${words[1]}" && cp -R "${words[0]}/." "$root${words[1]}" ;;
    USER*) user=$rest ;;
    ENTRYPOINT*) entrypoint=$rest ;;
    ' ' | '#'*) ;;
    *) echo "pack.sh does not know $instruction" >&2; exit 1 ;;
  esac
done < <(awk '/^FROM/ { stage = "" } { stage = stage $0 "\n" } END { printf "%s", stage }' Containerfile)

tar -c --owner=0 --group=0 --mode=a+rX -C "$root" -f "$work/layer.tar" .
printf '{"architecture":"amd64","os":"linux","rootfs":{"type":"layers","diff_ids":["sha256:%s"]},
  "config":{"User":"%s","Entrypoint":%s}}' "$(sha256sum < "$work/layer.tar" | cut -d' ' -f1)" "$user" "$entrypoint" > "$work/config.json"
printf '[{"Config":"config.json","RepoTags":["%s"],"Layers":["layer.tar"]}]' "$name" > "$work/manifest.json"
tar -c -C "$work" -f "$archive" manifest.json config.json layer.tar
