#!/bin/bash
# install.sh deb|solver|clone|fetch_content SOURCE_DIR BUILD_DIR
# `clone` and `fetch_content` build the last commit, not the working tree.
set -euo pipefail
source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

skip() { echo "Skipped: $1"; exit 77; }
fail() { echo "Failed: $1"; exit 1; }
need_git() { git -C "$source" rev-parse HEAD >/dev/null 2>&1 || skip "$source is no git checkout"; }

# runs PREFIX: the installed program finds a ground state, with its own libraries and its own copy of the tutorial.
runs() {
  [ "$(ldd "$1/bin/cuttle" | grep -c "cuttle.* => $1/")" -eq 3 ] || fail "it uses libraries from elsewhere"
  "$1/bin/cuttle" --version
  "$1/bin/cuttle" pseudos | grep hgh_lda
  "$1/bin/cuttle" "$1/share/doc/cuttle/examples/ground-state/inp" --set Spacing=0.6 --set FromScratch=yes \
                  --set DisableAccel=yes | tail -n 3
  grep -q '^status: finished' results.yaml
}

deb() {
  command -v dpkg-shlibdeps >/dev/null && command -v file >/dev/null || skip "it needs the packages dpkg-dev and file"
  cpack --config "$build/CPackConfig.cmake" -B "$work"
  for package in *.deb; do
    depends=$(dpkg-deb --field "$package" Depends)
    echo "$package depends on $depends"
    if grep -E 'nvidia|libcuda|libcublas|pocl|opencl-icd' <<<"$depends"; then fail "that forces a driver"; fi
    dpkg-deb --extract "$package" root
  done
  depends=$(dpkg-deb --field cuttle_*.deb Depends)
  for library in libstdc++ libopenmpi libfftw3 libopenblas0-openmp libxc libhdf5 libyaml-cpp libsymspg; do
    grep -qF $library <<<"$depends" || fail "$library is no dependency"
  done
  if dpkg-deb --contents cuttle_*.deb | grep libcuttle_cuda; then fail "CUDA is in the main package"; fi
  if grep -rlF "$build" root; then fail "these files name the build folder"; fi
  runs "$work/root/usr"
}

# examples/bond, against the installed package. The measured bond of Na2 is 5.82 bohr.
solver() {
  cmake --install "$build" --prefix installed >/dev/null
  cmake -S installed/share/doc/cuttle/examples/bond -B bond -DCMAKE_PREFIX_PATH="$work/installed"
  cmake --build bond
  mkdir empty
  (cd empty && ../bond/bond) | tee log
  [ -z "$(ls -A empty)" ] || fail "it wrote files"
  awk '/^Bond:/ { bond = $2 } END { exit !(bond > 0.9 * 5.82 && bond < 1.1 * 5.82) }' log || fail "that is not sodium's bond"
  grep -q '^Peak:' log || fail "it did not propagate"

  printf '%s\n' 'BoxShape = sphere' 'Radius = 12' 'Spacing = 0.8' %Coordinates '"Na"|0|0|-2.7' '"Na"|0|0|2.7' % >inp
  energy=$(installed/bin/cuttle | awk '/^Result/ { printf "%.6f", $(NF - 1) }')
  grep -qF "At 5.400 bohr the energy is $energy " log || fail "the program finds $energy"
}

# With and without each GPU back end. These options only add modules, so one build folder serves all four.
clone() {
  need_git
  git clone --quiet "file://$source" cuttle
  for variant in ON-ON OFF-ON ON-OFF OFF-OFF; do
    cmake -S cuttle -B cuttle/build -DCUTTLE_CUDA=${variant%-*} -DCUTTLE_OPENCL=${variant#*-} \
          -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON
    CCACHE_BASEDIR=$work/cuttle cmake --build cuttle/build --parallel "$(nproc)"
    cmake --install cuttle/build --prefix $variant >/dev/null
  done
  rm -rf cuttle
  for variant in ON-ON OFF-ON ON-OFF OFF-OFF; do
    runs "$work/$variant"
    version=$($variant/bin/cuttle --version)
    grep -qE 'commit [0-9a-f]{12}' <<<"$version" || fail "--version lacks the commit"
    for backend in "cuda ${variant%-*}" "opencl ${variant#*-}"; do
      read -r name wanted <<<"$backend"
      if [ "$wanted" = OFF ]; then
        if grep "$name" <<<"$version"; then fail "$name was built all the same"; fi
        status=0
        $variant/bin/cuttle "$source/examples/ground-state/inp" --set "AccelBackend=$name" || status=$?
        [ $status -eq 3 ] || fail "asking for $name gave status $status"
      elif [ -e "$build/lib/libcuttle_$name.so" ]; then
        grep -q "$name" <<<"$version" || fail "$name is missing"
      fi
    done
  done
}

fetch_content() {
  need_git
  cp "$source"/examples/heat/* .
  commit=$(git -C "$source" rev-parse HEAD)
  fetch="FetchContent_Declare(cuttle GIT_REPOSITORY file://$source GIT_TAG $commit)"
  sed -i "s|^find_package(cuttle.*|include(FetchContent)\n$fetch\nFetchContent_MakeAvailable(cuttle)|" CMakeLists.txt
  cmake -S . -B build
  cmake --build build --parallel "$(nproc)" --target heat
  [ -d build/_deps/cuttle-src ] || fail "it did not fetch cuttle"
  build/heat inp DisableAccel=yes
  build/heat inp AccelDevice=cpu AllowCPUonly=yes 2>&1 | tee log
  if [ -e "$build/lib/libcuttle_opencl.so" ] && grep -E 'not part of this build|cannot load' log; then
    fail "the modules were not built"
  fi
}

"$1"
