# shellcheck shell=bash disable=SC2154  # ./ta sets $root
# The steps of set-up. STEP_inputs prints all that a step depends on, and STEP_run does it.
# A finished step leaves a digest of its inputs, so a changed or interrupted one runs again.

# One environment for each source of ROS 2, so that two terminals never undo each other's.
venv_link=$root/.venv${ROS_DISTRO:+-$ROS_DISTRO}
venv=$venv_link
# ROS's message generators cannot work below brackets, quotes or letters outside ASCII.
if LC_ALL=C grep -q '[^[:alnum:] /._-]' <<<"$root"; then
  venv=${XDG_CACHE_HOME:-$HOME/.cache}/ta/$(sha256sum <<<"$venv_link" | cut -c1-12)
fi
stamps=$venv/stamps
workspace=$venv/colcon
sources=$root/ros2_ws/src
requirements=$root/requirements
planner_config=$sources/ta_language_planner/ta_language_planner/weights/planner.json

digest() { "$1_inputs" | sha256sum; }
is_done() { [[ -x $venv/bin/python && -f $stamps/$1 && $(<"$stamps/$1") == "$(digest "$1")" ]]; }

set_up() {
  local step
  for step; do
    if ! is_done "$step"; then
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

enter_venv() {
  export VIRTUAL_ENV=$venv PATH=$venv/bin:$PATH
  if [[ -z ${ROS_DISTRO-} ]]; then
    export AMENT_PREFIX_PATH=$venv CMAKE_PREFIX_PATH=$venv
  fi
}

enter_workspace() {
  enter_venv
  # colcon's script reads unset variables, and fails on a Python whose path has spaces.
  set +u
  # shellcheck disable=SC1091
  COLCON_PYTHON_EXECUTABLE=$(readlink -f "$venv/bin/python") \
    source "$workspace/install/local_setup.bash" >&2
  set -u
}

pip_install() {
  local record
  # pip would take a package for installed that it was stopped in the middle of.
  for record in "$venv"/lib/python3*/site-packages/*.dist-info; do
    [[ -f $record/INSTALLER && -f $record/RECORD ]] || rm -rf "$record"
  done
  "$venv/bin/python" -m pip install --disable-pip-version-check --no-warn-script-location "$@"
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

torch_inputs() { cat "$requirements/torch.txt"; }
torch_run() {
  local pin index=${TA_TORCH_INDEX:-https://download.pytorch.org/whl/cpu}
  pin=$(grep '^torch==' "$requirements/torch.txt")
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

libraries_inputs() { cat "$requirements"/{torch,libraries,ros-*}.txt; }
libraries_run() {
  local ros=wheels
  [[ -z ${ROS_DISTRO-} ]] || ros=installed
  say "installing the libraries of requirements/ros-$ros.txt"
  pip_install -r "$requirements/torch.txt" -r "$requirements/ros-$ros.txt" ||
    die "the libraries did not install; the same command resumes from here"
  if [[ $ros == wheels ]]; then
    # These name include folders of the machine that built the wheels, which stops CMake.
    sed -i 's/\(INTERFACE_INCLUDE_DIRECTORIES\) ".*"/\1 ""/' \
      "$venv"/share/*/cmake/*_generator_pyExport.cmake
  fi
}

checks_inputs() { cat "$requirements/checks.txt"; }
checks_run() {
  say "installing the checkers"
  pip_install -r "$requirements/checks.txt" ||
    die "the checkers did not install; the same command resumes from here"
}

model_inputs() { cat "$planner_config"; }
model_run() {
  say "fetching the language model"
  "$venv/bin/python" "$root/scripts/fetch_model.py" "$planner_config" ||
    die "the language model did not download; the same command resumes from here"
}

# The build links to Python sources, their data and launch files, so edits to those need none.
workspace_inputs() (
  export LC_ALL=C
  shopt -s nullglob
  cd "$sources" || exit
  cat "$requirements"/ros-*.txt ./*/{package.xml,setup.*,CMakeLists.txt} ./*/{msg,srv,action}/*
  echo ./*/{msg,srv,action}/* ./*/launch/*.py
)
workspace_run() (
  trap 'exit 130' INT  # A subshell loses the trap, and would report Ctrl-C as a failed build.
  say "building the workspace"
  enter_venv
  python -m colcon --log-level error --log-base "$workspace/log" build --symlink-install \
    --base-paths "$sources" --build-base "$workspace/build" --install-base "$workspace/install" \
    --cmake-args -DBUILD_TESTING=OFF ||
    die "the build failed; its logs are in $workspace/log"
)
