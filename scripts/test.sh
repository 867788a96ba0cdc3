# shellcheck shell=bash
# `./ta test` runs every check, even after one fails. `./ta test ARGS` runs only `pytest ARGS`.
set -uo pipefail

export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
# An installed ROS 2 registers pytest plugins that were written for an older pytest.
export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
# Beside running nodes, a second thread would mostly spin while it waits for the first.
export OMP_NUM_THREADS=1
(($# == 0)) || exec python -m pytest "$@"

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
failed=()
check() {
  echo "ta: $1" >&2
  python -m "${@:2}" || failed+=("$1")
}
trap 'exit 130' INT

check "ruff check" ruff check .
check "ruff format" ruff format --check .
check mypy mypy scripts examples/my_parts ros2_ws/src/*/ta_*/
check pytest pytest

if ((${#failed[@]})); then
  printf 'ta: %s failed\n' "${failed[@]}" >&2
  exit 1
fi
