"use client";

export { AutomationsPage as default } from "../../../../../features/automations/automations-page.tsx";
