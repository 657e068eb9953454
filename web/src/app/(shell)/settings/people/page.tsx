"use client";

export { PeoplePage as default } from "../../../../features/people/people-page.tsx";
