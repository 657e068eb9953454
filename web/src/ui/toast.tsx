import type { ReactNode } from "react";
import { Toaster as Sonner, toast as show } from "sonner";
import { messageOf } from "../data/client.ts";

export const toast = {
  success: (message: string): void => void show.success(message),
  info: (message: string): void => void show.info(message),
  error: (error: unknown): void => void show.error(messageOf(error), { duration: 10_000 }),
};

export function Toaster(): ReactNode {
  return (
    <Sonner
      position="bottom-left"
      toastOptions={{
        unstyled: true,
        classNames: {
          toast:
            "flex w-full items-center gap-2 rounded-lg border bg-raised px-3 py-2.5 font-sans text-sm shadow-float wrap-anywhere",
          success: "[&_svg]:text-success",
          error: "[&_svg]:text-danger",
        },
      }}
    />
  );
}
