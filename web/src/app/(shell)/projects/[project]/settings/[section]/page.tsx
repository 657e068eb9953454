"use client";

export { SettingsSection as default } from "../../../../../../features/settings/settings-page.tsx";
