"use client";

import { AboutTab } from "../../../../../features/task/about-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(AboutTab);
