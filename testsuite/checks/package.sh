#!/bin/bash
# package.sh SOURCE_DIR BUILD_DIR [CMAKE_OPTION]...
# Installs the build, moves the installed tree, and builds and runs examples/heat against it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$2" --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/moved"
cp -r "$1/examples/heat" "$work/heat"
cmake -S "$work/heat" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/moved" "${@:3}"
cmake --build "$work/build"

cd "$work/heat"
[ "$(ldd ../build/heat | grep -c "cuttle.* => $work/moved/")" -eq 2 ]
../build/heat inp DisableAccel=yes
if [ -x "$work/moved/bin/cuttle" ]; then "$work/moved/bin/cuttle" --version; fi
# This needs the installed modules. A machine without an OpenCL CPU device gets a warning and the host.
../build/heat inp AccelDevice=cpu AllowCPUonly=yes | tee log
if find "$2" -name libcuttle_opencl.so | grep -q . && grep -E 'not part of this build|cannot load' log; then exit 1; fi
