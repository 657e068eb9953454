import { accessApi } from "@deskhand/protocol";
import { useCall } from "../../data/index.ts";
import { toast } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";

export const useSignOut = () =>
  useCall(accessApi.signOut, { onSuccess: () => location.assign(paths.home), onError: toast.error });
