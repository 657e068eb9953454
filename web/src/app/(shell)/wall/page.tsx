"use client";

export { WallPage as default } from "../../../features/wall/wall-page.tsx";
