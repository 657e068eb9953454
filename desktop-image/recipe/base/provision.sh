#!/bin/sh
# Turns Debian and the programs into a sandbox. Runs once, as root, with no network.
set -eu

useradd --uid 1000 --user-group --create-home --shell /bin/bash agent
useradd --uid 1001 --user-group --create-home --shell /usr/sbin/nologin desk
chmod 0700 /home/desk
chmod 0755 /home/agent

# Only these are linked: conda's own openssl, sqlite3 and the like must not hide Debian's.
for program in node npm npx corepack zed micromamba; do
  if [ -e "/opt/tools/bin/$program" ]; then ln -s "/opt/tools/bin/$program" /usr/local/bin/; fi
done
ln -s /opt/opencode/package/bin/opencode /usr/local/bin/opencode
ln -s /usr/bin/firefox-esr /usr/local/bin/firefox
# Node under another process name, so that an agent's `pkill node` misses desk.
mkdir -p /usr/local/libexec
ln -s /opt/tools/bin/node /usr/local/libexec/desk
# These arrive in the last layer.
ln -s /opt/desk/bin/sudo /opt/desk/bin/docker /usr/local/bin/
ln -s /opt/desk/desktop/chromium-flags /etc/chromium.d/zz-deskhand

# Debian's profile resets PATH in a login shell.
cat > /etc/profile.d/deskhand.sh <<'PROFILE'
case ":$PATH:" in *":$HOME/.local/bin:"*) ;; *) PATH="$HOME/.local/bin:$PATH" ;; esac
PROFILE
# pip falls back to the user's home, where there is no system package to break.
printf '[global]\nbreak-system-packages = true\ndisable-pip-version-check = true\n' > /etc/pip.conf

# The one way to root is the package helper. Nothing else keeps a setuid or setgid bit or a capability, or can get one.
find / -xdev -type f -perm /6000 ! -path /usr/bin/sudo -exec chmod ug-s {} +
getcap -r /usr /opt | while read -r file _; do setcap -r "$file"; done
gcc -O2 -Wall -o /usr/local/libexec/plain-files plain-files.c
gcc -O2 -Wall -shared -fPIC -o /usr/local/lib/plain-modes.so plain-modes.c
# An upgrade would take the bit from sudo, and the capabilities below from uidmap.
printf 'Package: sudo uidmap\nPin: release o=Debian\nPin-Priority: -1\n' > /etc/apt/preferences.d/deskhand
cat > /etc/sudoers <<'SUDOERS'
Defaults env_reset, !fqdn, !use_pty, !syslog, !pam_session, umask=0022, umask_override
Defaults secure_path="/usr/sbin:/usr/bin:/sbin:/bin"
agent ALL=(root) NOPASSWD: /opt/desk/libexec/apt-helper
SUDOERS
printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d
chmod 0755 /usr/sbin/policy-rc.d
cat > /etc/apt/apt.conf.d/90deskhand <<'APT'
Acquire::http::Proxy "http://127.0.0.1:4783";
Acquire::https::Proxy "http://127.0.0.1:4783";
Acquire::Languages "none";
APT::Install-Recommends "false";
APT::Keep-Downloaded-Packages "false";
APT

# Rootless Docker. Setuid does not work for these two in a container that lacks CAP_SYS_ADMIN.
setcap cap_setuid=ep /usr/bin/newuidmap
setcap cap_setgid=ep /usr/bin/newgidmap
echo agent:100000:65536 | tee /etc/subuid > /etc/subgid

dbus-uuidgen --ensure=/etc/machine-id
git lfs install --system --skip-repo
fc-cache --system-only
