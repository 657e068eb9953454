/** The agent's home in every sandbox. A model is told whole paths, since not every agent's tools expand `~`. */
export const AGENT_HOME = "/home/agent";
