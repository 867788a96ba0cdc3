# shellcheck shell=bash disable=SC2154  # ./ta sets $root
# The steps of set-up. STEP_inputs prints all that a step depends on, and STEP_run does it.
# A finished step leaves a digest of its inputs, so a changed or interrupted one runs again.
# Every command pays for the inputs and for enter_workspace, so those start no Python.

source "$root/scripts/build.sh"

# One environment for each source of ROS 2, so that two terminals never undo each other's.
# $ros names its dependency group in pyproject.toml.
if [[ -n ${ROS_DISTRO-} ]]; then
  ros=sourced venv_link=$root/.venv-$ROS_DISTRO
elif [[ -f $root/.venv.use-jazzy ]]; then
  ros=jazzy venv_link=$root/.venv-jazzy-wheels
else
  ros=kilted venv_link=$root/.venv
fi
venv=$venv_link
# ROS's message generators cannot work below brackets, quotes or letters outside ASCII.
if (LC_ALL=C && [[ $root == *[^[:alnum:]\ /._-]* ]]); then
  venv=${XDG_CACHE_HOME:-$HOME/.cache}/ta/$(sha256sum <<<"$venv_link" | cut -c1-12)
fi
stamps=$venv/stamps
workspace=$venv/colcon
sources=$root/ros2_ws/src

digest() { "$1_inputs" | sha256sum; }
is_done() { [[ -x $venv/bin/python && -f $stamps/$1 && $(<"$stamps/$1") == "$(digest "$1")" ]]; }

set_up() {
  local step
  for step; do
    if ! is_done "$step"; then
      check_system
      # Standard output belongs to the command, and so does standard input.
      run_steps "$@" >&2 </dev/null 9>"$venv_link.lock"
      return
    fi
  done
}

run_steps() {
  local step inputs
  trap 'say "interrupted; the same command resumes from here"; exit 130' INT TERM
  flock --nonblock 9 || { say "waiting for another ./ta to finish setting up"; flock 9; }
  for step; do
    is_done "$step" && continue
    inputs=$(digest "$step")
    rm -f "$stamps/$step"
    "${step}_run"
    mkdir -p "$stamps"
    echo "$inputs" >"$stamps/$step"
  done
  trap - INT TERM
}

prepend() { export "$1=$2${!1:+:${!1}}"; }

enter_venv() {
  local folder
  export VIRTUAL_ENV=$venv
  prepend PATH "$venv/bin"
  [[ $ros != sourced ]] || return 0
  export AMENT_PREFIX_PATH=$venv CMAKE_PREFIX_PATH=$venv
  # Left to the wheels, this would start Python a second time.
  for folder in "$venv"/lib/python3*/site-packages/ros_*.libs "$venv/lib"; do
    prepend LD_LIBRARY_PATH "$folder"
  done
  export _ROS_WHEELS_BOOTSTRAP_COMPLETE=1
}

enter_workspace() {
  local name folders
  enter_venv
  while read -r name folders; do prepend "$name" "$folders"; done <"$workspace/search_paths"
}

pins() { "$venv/bin/python" -B "$root/scripts/pins.py" "$@"; }
all_pins() { sed -n '/^\[dependency-groups\]/,$p' "$root/pyproject.toml"; }

pip_install() {
  local record
  # pip would take a package for installed that it was stopped in the middle of.
  for record in "$venv"/lib/python3*/site-packages/*.dist-info; do
    [[ -f $record/INSTALLER && -f $record/RECORD ]] || rm -rf "$record"
  done
  "$venv/bin/python" -m pip install --disable-pip-version-check --no-warn-script-location \
    --no-compile "$@"
}

install_groups() {
  pip_install --requirement <(pins "$@") --constraint <(pins indirect) ||
    die "the libraries did not install; the same command resumes from here"
  compile "$venv"/lib/python3*/site-packages
}

# Spares the first launch the work. Unlike pip, this uses every core and leaves tests out.
compile() {
  # Some libraries hold files for a newer Python, which they never import under this one.
  (cd "$1" && "$venv/bin/python" -m compileall -qq -j 0 -x '/tests?/' .) >/dev/null 2>&1 || true
}

venv_inputs() { echo "$root"; }  # A venv does not survive a move.
venv_run() {
  local python
  python=$(find_python)
  check_build_tools "$python"
  check_opengl
  say "creating $venv with $python${ROS_DISTRO:+, for ROS 2 $ROS_DISTRO}"
  [[ ! -L $venv_link ]] || rm "$venv_link"
  "$python" -m venv --clear ${ROS_DISTRO:+--system-site-packages} "$venv"
  [[ $venv == "$venv_link" ]] || { rm -rf "$venv_link"; ln -s "$venv" "$venv_link"; }
}

torch_inputs() { grep '"torch==' "$root/pyproject.toml"; }
torch_run() {
  local pin index=${TA_TORCH_INDEX:-https://download.pytorch.org/whl/cpu}
  pin=$(pins torch)
  if has_nvidia_gpu; then
    say "installing PyTorch for the NVIDIA GPU (about 3 GB)"
  else
    say "installing PyTorch for the CPU"
    # PyPI has no +cpu build, but a mirror or wheel folder in pip's configuration may.
    pip_install --no-deps "$pin+cpu" &>/dev/null && return
    pip_install --no-deps "$pin+cpu" --index-url "$index" --retries 1 --timeout 15 && return
    say "no CPU build came from $index: taking the default build, which also runs on a CPU (about 3 GB)"
  fi
  pip_install --no-deps "$pin" || die "PyTorch did not install; the same command tries again"
}

libraries_inputs() { all_pins; }
libraries_run() {
  say "installing the libraries"
  install_groups torch libraries "$ros" "$ros-build"
  [[ $ros == sourced ]] || mend_wheels "$venv"
}

checks_inputs() { all_pins; }
checks_run() {
  say "installing the checkers"
  install_groups checks
}

# The build links to Python sources, their data and launch files, so edits to those need none.
workspace_inputs() (
  LC_ALL=C
  shopt -s nullglob
  cd "$sources" || exit
  grep '"ros-\|"numpy' "$root/pyproject.toml"
  cat package_setup.py ./*/{package.xml,CMakeLists.txt} ./*/{msg,srv,action}/*
  echo ./*/{msg,srv,action}/* ./*/launch/*.py ./*/*/{,*/}node.py
)
workspace_run() (
  trap 'exit 130' INT # A subshell loses the trap, and would report Ctrl-C as a failed build.
  check_build_tools "$venv/bin/python"
  say "building the workspace"
  enter_venv
  build_workspace "$venv/bin/python" "$sources" "$workspace" --symlink-install
  compile "$sources"
  search_paths >"$workspace/search_paths"
)

# What colcon's local_setup.bash adds to each variable. Sourcing it takes a tenth of a second.
search_paths() {
  local name
  # It reads unset variables, and fails on a Python whose path has spaces.
  set +u
  # shellcheck disable=SC1091
  COLCON_PYTHON_EXECUTABLE=$(readlink -f "$venv/bin/python") \
    source "$workspace/install/local_setup.bash" >&2
  for name in {AMENT,CMAKE,COLCON}_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH; do
    echo "$name $(tr : '\n' <<<"${!name}" | grep -F "$workspace/" | paste -sd :)"
  done
}

models_inputs() { cat "$sources/ta_learning/ta_learning/hub.py"; }
models_run() (
  enter_workspace
  # A failure says what to do. It must not bar the commands that need no model, such as stop.
  python -P -m ta_tools.cli setup || true
)
