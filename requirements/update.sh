lock() {
  uv pip compile pyproject.toml --universal --python-version 3.11 --generate-hashes \
    --no-header --no-annotate --quiet -o "requirements/$1.txt" "${@:2}"
}
lock dev --group dev --all-extras "$@"
for group in app bench installer; do lock "$group" --group "$group" -c requirements/dev.txt "$@"; done
for extra in bnn cluster; do lock "$extra" --group app --extra "$extra" -c requirements/dev.txt "$@"; done
