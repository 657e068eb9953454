"use client";

export { JoinPage as default } from "../../features/sign-in/join-page.tsx";
