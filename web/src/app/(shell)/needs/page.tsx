"use client";

export { NeedsPage as default } from "../../../features/needs/needs-page.tsx";
