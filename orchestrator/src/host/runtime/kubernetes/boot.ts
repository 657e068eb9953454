/** The status with which a pod ends when its network is open. */
export const NETWORK_OPEN = 78;

/**
 * A cluster accepts a network policy whether or not anything enforces it, and enforcement can lag behind a new pod.
 * So nothing starts while the one address that every pod is told of, the API server's, still answers.
 * Once it has answered, one miss may be only a busy node, so it takes three.
 */
const AWAIT_ISOLATION = `
misses=1
while [ $misses -gt 0 ]; do
  if timeout 1 bash -c ': > "/dev/tcp/$KUBERNETES_SERVICE_HOST/$KUBERNETES_SERVICE_PORT"' 2> /dev/null; then
    [ $SECONDS -lt 10 ] || exit ${NETWORK_OPEN}
    misses=3
    sleep 0.2
  else
    misses=$((misses - 1))
  fi
done`;

/**
 * Unlike a Docker volume, a claim starts empty, and often writable by all.
 * The lock holds a new pod back while one that was given up for lost is still writing.
 */
const ENTER = `
unset "\${!KUBERNETES_@}"
chown 0:0 /home
chmod 0755 /home
if [ ! -d /home/agent ]; then
  cp -rT /etc/skel /home/.new
  chown -R agent:agent /home/.new
  mv /home/.new /home/agent
fi
umask 077; : >> /home/.lock; umask 022`;

/** Succeeds where the kernel would kill the whole pod for one process's memory. cgroup v1 has no such file. */
export const KILLS_WHOLE_POD = "grep -qs 1 /sys/fs/cgroup/memory.oom.group";

const RUN_SANDBOX = `
if ${KILLS_WHOLE_POD}; then
  setpriv --reuid agent --regid agent --clear-groups /opt/desk/libexec/memory-guard /sys/fs/cgroup &
fi
exec flock --no-fork /home/.lock /opt/desk/libexec/entrypoint`;

/** What a pod runs, as root, ahead of the image's entry point or of another last line. */
export function bootCommand({ checkNetwork }: { checkNetwork: boolean }, last = RUN_SANDBOX): string[] {
  return ["bash", "-ec", `${checkNetwork ? AWAIT_ISOLATION : ""}${ENTER}\n${last}`];
}
