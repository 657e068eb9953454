import { addAccess } from "./access.ts";
import { addAgent } from "./agent.ts";
import { addApply } from "./apply.ts";
import { addAutomation } from "./automation.ts";
import { addBackup } from "./backup.ts";
import { addDemo } from "./demo.ts";
import { addEnvironment } from "./environment.ts";
import { addFiles } from "./files.ts";
import { addForge } from "./forge.ts";
import { addInstallation } from "./installation.ts";
import { addIntegration } from "./integration.ts";
import { addMcp } from "./mcp.ts";
import { addNeeds } from "./needs.ts";
import { addNet } from "./net.ts";
import { addNotify } from "./notify.ts";
import { addProject } from "./project.ts";
import { addProvider } from "./provider.ts";
import { addSecret } from "./secret.ts";
import { addSignOn } from "./sign-on.ts";
import { addSkill } from "./skill.ts";
import { addTask } from "./task.ts";
import { addPrice } from "./usage.ts";
import { addUsageByPerson } from "./usage-by-person.ts";
import { addUser } from "./user.ts";
import { addWebhook } from "./webhook.ts";

/** In the order of the help page. */
export const allCommands = [
  addInstallation,
  addDemo,
  addApply,
  addProject,
  addEnvironment,
  addTask,
  addAutomation,
  addFiles,
  addSkill,
  addNeeds,
  addNotify,
  addWebhook,
  addNet,
  addAgent,
  addProvider,
  addPrice,
  addUsageByPerson,
  addUser,
  addSignOn,
  addAccess,
  addSecret,
  addIntegration,
  addMcp,
  addForge,
  addBackup,
];
