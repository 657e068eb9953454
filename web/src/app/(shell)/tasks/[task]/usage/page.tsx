"use client";

import { taskTab } from "../../../../../features/task/task-tab.tsx";
import { UsageTab } from "../../../../../features/usage/task-usage.tsx";

export default taskTab(UsageTab);
