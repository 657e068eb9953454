import type { ReactNode } from "react";
import { ANY } from "../../../../../placeholder.ts";

export const generateStaticParams = () => [{ section: ANY }];

export default ({ children }: { children: ReactNode }): ReactNode => children;
