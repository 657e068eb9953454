"use client";

import { membersTab } from "../../../../../features/task/task-tab.tsx";
import { TerminalTab } from "../../../../../features/terminal/terminal-tab.tsx";

export default membersTab(TerminalTab);
