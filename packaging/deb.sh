#!/bin/sh
# deb.sh FOLDER VERSION: packs what is installed in FOLDER/debian/tilelab, and leaves it beside FOLDER.
set -eu
cd "$1"
version=$2
root=debian/tilelab
architecture=$(dpkg --print-architecture)

strip --strip-unneeded $root/usr/bin/tilelab $root/usr/libexec/tilelab/tilelab-run
gzip -9n $root/usr/share/man/man1/tilelab.1
mv $root/usr/share/doc/tilelab/LICENSE $root/usr/share/doc/tilelab/copyright

# The CUDA plug-in is left out of this: it is loaded only where its libraries are.
echo 'Source: tilelab' >debian/control
libraries=$(dpkg-shlibdeps -O $root/usr/bin/tilelab $root/usr/libexec/tilelab/tilelab-run)

mkdir -m 755 $root/DEBIAN
cat >$root/DEBIAN/control <<CONTROL
Package: tilelab
Version: $version
Architecture: $architecture
Maintainer: ${DEB_MAINTAINER:-The tilelab developers <root@localhost>}
Installed-Size: $(du -sk $root | cut -f1)
Depends: ${libraries#shlibs:Depends=}, openmpi-bin, gnuplot-nox | gnuplot
Section: science
Priority: optional
Description: scheduling laboratory for linear algebra on accelerator clusters
 Simulates and runs task, eviction and CPU-GPU split policies for tiled
 Cholesky, HPL and GMRES, and plots their PCIe volume and speed.
CONTROL
dpkg-deb --root-owner-group --build $root "../tilelab_${version}_$architecture.deb"
