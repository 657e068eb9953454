"use client";

import { NetworkTab } from "../../../../../features/network/network-tab.tsx";
import { taskTab } from "../../../../../features/task/task-tab.tsx";

export default taskTab(NetworkTab);
