# shellcheck shell=bash
# The colcon build, for ./ta and for pip.

# Makes the ROS 2 wheels below a prefix fit to build messages with.
mend_wheels() {
  # These name include folders of the machine that built the wheels, which stops CMake.
  sed -i 's/\(INTERFACE_INCLUDE_DIRECTORIES\) ".*"/\1 ""/' \
    "$1"/share/*/cmake/*_generator_pyExport.cmake
}

# Builds into the folder's build/, install/ and log/. Further arguments go to `colcon build`.
build_workspace() {
  local python=$1 sources=$2 folder=$3
  PATH=${python%/*}:$PATH "$python" -m colcon --log-level error --log-base "$folder/log" build \
    --base-paths "$sources" --build-base "$folder/build" --install-base "$folder/install" "${@:4}" \
    --cmake-args -DBUILD_TESTING=OFF ||
    die "the build failed; its logs are in $folder/log"
}
