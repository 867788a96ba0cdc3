# shellcheck shell=bash
# What ./ta needs from the machine. A check that fails says in one line what to do.

say() { printf 'ta: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }

check_system() {
  local system libc
  system=$(uname -sm)
  # The ROS 2 wheels exist for x86_64 alone.
  [[ $system == "Linux x86_64" || ($system == "Linux aarch64" && -n ${ROS_DISTRO-}) ]] ||
    die "$system is not supported: use Linux, on x86_64 or with ROS 2 sourced (docs/install.md)"
  libc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || libc="another C library"
  [[ $libc =~ ^glibc\ 2\.([0-9]+) && ${BASH_REMATCH[1]} -ge 28 ]] ||
    die "the wheels need glibc 2.28 or newer, and this machine has $libc (docs/install.md)"
  setpriv --pdeathsig TERM env --block-signal=INT true 2>/dev/null ||
    die "starting the nodes needs util-linux 2.33 and GNU coreutils 8.31, or newer (docs/install.md)"
}

check_opengl() {
  [[ -n ${MUJOCO_GL-} || $(PATH=$PATH:/usr/sbin:/sbin ldconfig -p) =~ lib(EGL|OSMesa)\.so ]] ||
    die "the simulated camera needs OpenGL: sudo apt install libegl1 libgl1 libgl1-mesa-dri"
}

# The ROS 2 wheels exist for these alone.
fits_python='import sys; assert (3, 11) <= sys.version_info[:2] <= (3, 13)'

check_python() {
  "$1" -c "$fits_python" 2>/dev/null || die "$1 is not Python 3.11, 3.12 or 3.13"
}

# Prints the first Python that fits, and that can load a sourced ROS 2.
find_python() {
  local python probe=$fits_python${ROS_DISTRO:+; import rclpy.node}
  for python in python3 /usr/bin/python3 python3.13 python3.12 python3.11; do
    "$python" -c "$probe; print(sys.executable)" 2>/dev/null && return
  done
  [[ -z ${ROS_DISTRO-} ]] ||
    die "no Python 3.11 to 3.13 can load ROS $ROS_DISTRO: source Jazzy or Kilted, or no ROS at all"
  die "Python 3.11, 3.12 or 3.13 is needed, and none is on PATH"
}

check_build_tools() {
  local python=$1 tool version
  for tool in cc c++ make; do
    command -v "$tool" >/dev/null ||
      die "building the ROS messages needs $tool: sudo apt install build-essential"
  done
  [[ -z ${ROS_DISTRO-} ]] || command -v cmake >/dev/null ||
    die "building the ROS messages needs cmake: sudo apt install cmake"
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  "$python" -c 'import ensurepip' 2>/dev/null ||
    die "Python's venv module is missing: sudo apt install python$version-venv"
  [[ -f $("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] ||
    die "building the ROS messages needs Python's headers: sudo apt install python$version-dev"
}

has_nvidia_gpu() { [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]; }
