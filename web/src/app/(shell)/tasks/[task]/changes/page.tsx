"use client";

import { ChangesTab } from "../../../../../features/changes/changes-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(ChangesTab);
