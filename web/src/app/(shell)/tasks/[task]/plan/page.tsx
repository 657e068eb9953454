"use client";

import { PlanTab } from "../../../../../features/plan/plan-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(PlanTab);
