#!/bin/sh
# Every program in a bundle's bin/ is this script: it points the loader and Open MPI at the bundle,
# wherever that has been unpacked, and starts the program of its own name.
self=$(readlink -f "$0")
root=${self%/bin/*}

if [ "${TILELAB_BUNDLE:-}" != "$root" ]; then
    # CUDA's libraries are too large to pack. A node may have them only inside Python packages.
    cuda=
    if [ -e /dev/nvidiactl ]; then
        cuda=$(python3 -c 'import glob, site, sys
for folder in sys.path + [site.getusersitepackages()]:
    print(*(":" + lib for lib in glob.glob(folder + "/nvidia/*/lib")), sep="", end="")' 2>/dev/null)
    fi
    export TILELAB_BUNDLE="$root"
    export PATH="$root/bin:$PATH"
    export LD_LIBRARY_PATH="$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}${CUDA_HOME:+:$CUDA_HOME/lib64}$cuda"
    export OPAL_PREFIX="$root" OPAL_BINDIR="$root/bin" OPAL_LIBDIR="$root/lib"
    export OPAL_PKGLIBDIR="$root/lib/openmpi" OPAL_PKGDATADIR="$root/share/openmpi"
    export OPAL_SYSCONFDIR="$root/etc"
    export PMIX_PREFIX="$root" PMIX_PKGDATADIR="$root/share/pmix"
    export PMIX_LIBDIR="$root/lib" PMIX_PKGLIBDIR="$root/lib/pmix"
    export HWLOC_PLUGINS_PATH=
fi

case ${self##*/} in
gpu-check) exec "$root/libexec/tilelab/gpu-check" "$@" ;;
*) exec "$root/libexec/${self##*/}.bin" "$@" ;;
esac
