#!/bin/bash
# A single-node cluster. This is process 1 of the namespaces that host.sh makes, and takes orders on standard input.
set -eu
[ $$ = 1 ] || { echo "Run host.sh instead" >&2; exit 1; }
here=$(dirname "$0") folder=$1
cd "$folder"

# These copies of the host's mounts would keep other engines' containers in use.
findmnt -rn -t overlay,nsfs -o TARGET | grep -vx / | xargs -r umount --lazy || true
for path in /run /var/lib /var/log; do mount -t tmpfs none $path; done

# Only the network's settings are the namespace's own. The kubelet insists on six of the others, so it is shown files
# that already say what it wants, and the real ones cannot be written.
for path in /proc/sys/*; do [ "$path" = /proc/sys/net ] || mount --bind -o ro "$path" "$path"; done
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=$(mktemp -p /run)
  echo "${setting#*=}" > "$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done
mount --make-rshared /

hostname node
ip link set lo up
# With no address of its own, a bridge changes it as pods come and go, which cuts off the others for a minute.
ip link add cni0 address 02:00:00:00:00:01 type bridge
ip address add 10.77.0.1/24 dev cni0
ip link set cni0 up
install -D pods.conflist /run/cni-config/pods.conflist
mkdir /run/cni-plugins
ln -s "$(dirname "$(command -v kubelet)")"/../lib/cni/* "$here/admit-server.mjs" /run/cni-plugins
# With no kube-proxy, the API server listens at its service's address itself.
ip address add 10.96.0.1/32 dev lo

# The bridge plugin ignores network policies. This rule stands in for a plugin that enforces "deny all".
firewall() { iptables "$1" INPUT -i cni0 -j DROP; }
firewall --append

start() { "$@" > "$1.log" 2>&1 < /dev/null & }
start node "$here/relay.mjs"
start containerd --config containerd.toml
start etcd --data-dir /run/etcd
start kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir certificates --secure-port 443 \
  --advertise-address 10.77.0.1 --service-cluster-ip-range 10.96.0.0/24 \
  --token-auth-file tokens.csv --authorization-mode RBAC --kubelet-preferred-address-types InternalIP \
  --service-account-issuer https://cluster.test --service-account-key-file accounts.key \
  --service-account-signing-key-file accounts.key --enable-priority-and-fairness=false --watch-cache=false \
  --feature-gates MutatingAdmissionPolicy=true --runtime-config admissionregistration.k8s.io/v1beta1=true
echo started

read -r _ || exit 0
start kube-controller-manager --kubeconfig inside.yaml --leader-elect=false --secure-port 0 \
  --node-monitor-period 1s --node-monitor-grace-period 15s --root-ca-file certificates/apiserver.crt \
  --controllers serviceaccount,persistentvolume-binder,pvc-protection,nodelifecycle \
  --controllers deployment,replicaset,garbagecollector,root-ca-cert-publisher
start kube-scheduler --kubeconfig inside.yaml --leader-elect=false --secure-port 0
start kubelet --kubeconfig inside.yaml --config kubelet.json --root-dir "$folder/kubelet" --node-ip 10.77.0.1
kubelet=$!
echo joined

while read -r order; do
  case $order in
    silence-node) kill -STOP $kubelet ;;
    revive-node) kill -CONT $kubelet ;;
    open-network) firewall --delete ;;
    close-network) firewall --append ;;
  esac
  echo "$order"
done

# Only the images are kept for the next run.
kill -KILL $kubelet
ctr() { command ctr --address containerd.sock --namespace k8s.io "$@"; }
for id in $(ctr containers list --quiet); do
  ctr tasks delete --force "$id" || true
  ctr containers delete "$id" || true
done > /dev/null 2>&1
