"use client";

import { ChecksTab } from "../../../../../features/checks/checks-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(ChecksTab);
