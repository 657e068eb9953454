#!/bin/sh
# With no GPU, Mesa compiles Zed's shaders for the processor, which is a third of Zed's first start. This runs Zed once
# and keeps the result, which desk copies into each new home. Another kind of processor finds no match, and compiles anew.
set -eu

home=$(mktemp -d)
cd "$home"
echo "Some text, so that glyphs are drawn." > README.md
chown -R agent "$home"
setpriv --reuid agent --regid agent --clear-groups env HOME="$home" XDG_RUNTIME_DIR="$home" DISPLAY=:1 \
  DBUS_SESSION_BUS_ADDRESS=disabled: ZED_ALLOW_EMULATED_GPU=1 VK_LOADER_DRIVERS_SELECT='lvp*' timeout 120 sh -c '
    mkfifo up
    Xtigervnc :1 -depth 24 -displayfd 3 -noreset -extension GLX -rfbport -1 -rfbunixpath vnc 3> up &
    read -r _ < up
    openbox --sm-disable &
    /opt/tools/lib/zed/zed-editor README.md &
    xdotool search --sync --onlyvisible --class "^dev\.zed\.Zed"
    until before=$(du -sb .cache) && sleep 3 && [ "$(du -sb .cache)" = "$before" ]; do :; done
    kill 0' > /dev/null 2>&1 || true

mkdir -p /opt/shaders "$home/.cache/mesa_shader_cache_db"
cp -r "$home/.cache/mesa_shader_cache_db" /opt/shaders/
chmod -R a+rX /opt/shaders
rm -rf "$home" /tmp/.X1-lock /tmp/.X11-unix
