"use client";

import { FilesTab } from "../../../../../features/files/files-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(FilesTab);
