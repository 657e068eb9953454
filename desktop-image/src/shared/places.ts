/** Only the keeper's user can open this. */
export const LINK_SOCKET = "/run/desk/link.sock";
/** The keeper accepts one connection here, before any of the agent's code has run, and then removes it. */
export const WORKER_SOCKET = "/run/desk/worker.sock";
export const APT_MIRRORS = "/run/desk/apt-mirrors.json";
export const SCREEN_SOCKET = "/tmp/.X11-unix/vnc";

/** The keeper's own stream to the worker: a `LinkState` line goes in at each change, and `DeskEvent` lines come out. */
export const EVENTS_STREAM = "/events";
export interface LinkState {
  up: boolean;
}

/** `recipe/files/desktop` in the image. */
export const DESKTOP_FILES = "/opt/desk/desktop";
/** The worker's sockets and generated settings, emptied at each start. The scripts in `DESKTOP_FILES` know it too. */
export const RUNTIME = "/run/user/1000/desk";
export const NPM_SETTINGS = `${RUNTIME}/npmrc`;

/** In the home folder: where files that belong to no repository go. */
export const FILE_FOLDERS = ["outputs", "scratch", "inputs"];
export const WORK_FOLDERS = ["repos", "specs", ...FILE_FOLDERS];
