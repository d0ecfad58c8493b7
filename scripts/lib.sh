# shellcheck shell=bash
# Sourced by .ci/run and scripts/full, from the project's root.

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# need COMMAND=PACKAGE…: installs the Debian packages whose commands are missing.
need() {
  local pair missing=() as_root=()
  for pair; do command -v "${pair%%=*}" >/dev/null || missing+=("${pair#*=}"); done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

need_hadoop() {
  need javac=openjdk-17-jdk-headless mvn=maven python3=python3 pip=python3-pip curl=curl bzip2=bzip2 gcc=gcc
  scripts/reference/reference install
}
