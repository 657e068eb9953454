/** Raise this when the orchestrator can no longer drive an older `desk`. Its container is then replaced. */
export const LINK_VERSION = 3;
