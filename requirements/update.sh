#!/usr/bin/env bash
# Rewrites the lock files from pyproject.toml. Needs uv. Pass --upgrade for newer versions.
set -euo pipefail
cd "$(dirname "$0")/.."
lock() {
  uv pip compile pyproject.toml --universal --python-version 3.11 --generate-hashes \
    --no-header --no-annotate --quiet --group "$1" -o "requirements/$1.txt" "${@:2}"
}
lock dev --all-extras "$@"
lock app -c requirements/dev.txt "$@"
lock bench -c requirements/dev.txt "$@"
