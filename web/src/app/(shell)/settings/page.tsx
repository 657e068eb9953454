"use client";

export { InstallationPage as default } from "../../../features/installation/installation-page.tsx";
