"use client";

import { SummaryTab } from "../../../../../features/summary/summary-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(SummaryTab);
