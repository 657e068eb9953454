"use client";

import { PreviewTab } from "../../../../../features/app-preview/preview-tab.tsx";
import { membersTab } from "../../../../../features/task/task-tab.tsx";

export default membersTab(PreviewTab);
