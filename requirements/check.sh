# Checks that the lock installs from wheels alone on the oldest systems that docs/installing.md names.
set -eu
check() {
  for python in "${@:2}"; do
    uv pip install --quiet --dry-run --no-deps --only-binary :all: --target "$(mktemp -d)" \
      --python-platform "$1" --python-version "$python" -r requirements/app.txt
    echo "$1, Python $python: wheels for everything"
  done
}
export MACOSX_DEPLOYMENT_TARGET=14.0
check x86_64-pc-windows-msvc 3.11 3.12 3.13 3.14
check aarch64-apple-darwin 3.11 3.12 3.13 3.14
check x86_64-apple-darwin 3.11 3.12 3.13
check x86_64-manylinux_2_34 3.11 3.12 3.13 3.14
check aarch64-manylinux_2_39 3.11 3.12 3.13 3.14
