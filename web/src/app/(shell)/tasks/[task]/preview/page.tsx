"use client";

import { PreviewTab } from "../../../../../features/app-preview/preview-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(PreviewTab);
