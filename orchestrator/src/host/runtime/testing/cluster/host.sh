#!/bin/bash
# Runs node.sh in namespaces of its own until standard input closes, and then removes all that it made.
# Arguments: a scratch folder, the folder that keeps images, and the name of the pods' cgroup.
set -eu
folder=$1 images=$2 cgroup=$3
hierarchies=$(findmnt -rn -t cgroup,cgroup2 -o TARGET)

clean_up() {
  for root in $hierarchies; do find "$root/$cgroup" -depth -type d -delete || true; done
  rm -rf "$folder"
}
trap clean_up EXIT
trap '' PIPE

# Two clusters cannot share the images.
mkdir -p "$images"
exec 9> "$images.flock"
flock 9
for root in $hierarchies; do mkdir -p "$root/$cgroup"; done

# When the first process of a PID namespace ends, the kernel ends the rest, and their mounts and network go with them.
unshare --mount --propagation private --net --ipc --uts --pid --fork --kill-child --mount-proc \
  bash "$(dirname "$0")/node.sh" "$folder" 9>&-
