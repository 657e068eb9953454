"use client";

export { ViewPage as default } from "../../features/view/view-page.tsx";
