"use client";

import { taskTab } from "../../../../../features/task/task-tab.tsx";
import { TerminalTab } from "../../../../../features/terminal/terminal-tab.tsx";

export default taskTab(TerminalTab);
