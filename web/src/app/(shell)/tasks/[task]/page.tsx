"use client";

import { DesktopTab } from "../../../../features/task/desktop-tab.tsx";
import { taskTab } from "../../../../features/task/task-tab.tsx";

export default taskTab(DesktopTab);
