import type { ReactNode } from "react";
import { TaskPage } from "../../../../features/task/task-page.tsx";
import { ANY } from "../../../placeholder.ts";

export const generateStaticParams = () => [{ task: ANY }];

export default ({ children }: { children: ReactNode }): ReactNode => <TaskPage>{children}</TaskPage>;
