#!/bin/sh
# Makes what system/Dockerfile makes, with no container registry, as FOLDER/system.tar. Runs as root, in a mount
# namespace of its own. FOLDER/mirrors has two lines: the mirror, and that of the security updates. With no mirror it
# takes mmdebstrap's default, which the image then keeps as its source.
# Usage: bootstrap.sh FOLDER [MMDEBSTRAP_OPTION…]
set -eu
umask 022
folder=$1
shift
{ read -r mirror && read -r SECURITY; } < "$folder/mirrors"
export SECURITY KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
# For mmdebstrap's standard input, since an address may hold a password.
source_of() { [ -z "$mirror" ] || printf 'deb %s %s main\n' "$mirror" "$1"; }

# Only root can clear what a killed run left, so that is kept apart from the user's folder.
export TMPDIR="$folder.root"
exec 9> "$TMPDIR.lock" && flock 9
trap 'rm -rf --one-file-system "$TMPDIR"' EXIT
trap 'exit 1' HUP INT TERM
rm -rf --one-file-system "$TMPDIR" && mkdir "$TMPDIR"

# Rewrites mmdebstrap's sources as the file that Debian's own image has, and that apt-helper expects.
# They name their keyring, because only on Debian does apt trust it by itself.
sources='set -e; cd "$1/etc/apt"
main=$(grep -Eom1 "[a-z+]+://[^ ]+" sources.list)
[ "$SECURITY" != beside ] || SECURITY=${main%/}-security
entry() { printf "Types: deb\nURIs: %s\nSuites: %s\nComponents: main\nSigned-By: %s\n\n" "$1" "$2" "$KEYRING"; }
{ entry "$main" "$SUITE"; [ -z "$SECURITY" ] || entry "$SECURITY" "$SUITE-security"; } > sources.list.d/debian.sources
rm sources.list'
forget='cd "$1" && rm -f etc/apt/apt.conf.d/99mmdebstrap && : > etc/resolv.conf && : > etc/hostname'
if [ -n "$mirror" ]; then forget="$forget && rm etc/apt/sources.list.d/*"; fi

# Trixie is signed with the keys of Debian 12 and later, which Ubuntu 22.04's keyring lacks. Debian 11 is signed with a
# key that it has, and holds a keyring that has them. That one covers the host's, for this namespace alone.
if ! ls /usr/share/keyrings/debian-archive-bookworm-automatic.* > /dev/null 2>&1; then
  source_of bullseye | SUITE=bullseye SECURITY= mmdebstrap "$@" --variant=extract --include=debian-archive-keyring \
    --setup-hook="$sources" bullseye "$TMPDIR/keys" ${mirror:+-}
  mount --bind "$TMPDIR/keys$KEYRING" "$KEYRING"
fi

# Debian's default mirror has the security updates beside the archive.
if [ -z "$mirror" ]; then SECURITY=beside; fi
system=$(dirname "$0")/system
source_of trixie | SUITE=trixie mmdebstrap "$@" --variant=minbase --format=tar --dpkgopt="$system/dpkg.cfg" \
  --include="$(grep -v '^#' "$system/packages.txt" | xargs | tr ' ' ,)" \
  --setup-hook="$sources" --customize-hook="$forget" trixie "$folder/system.tar" ${mirror:+-}
