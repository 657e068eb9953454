import { describeRates, type SourcedPrice, sourceLabels, usageApi } from "@deskhand/protocol";
import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { IconButton, RowList, toast } from "../../ui/index.ts";
import { PriceDialog } from "./price-dialog.tsx";
import { usePrices } from "./queries.ts";

function PriceRow({ price }: { price: SourcedPrice }): ReactNode {
  const [editing, setEditing] = useState(false);
  const remove = useCall(usageApi.removePrice, { onError: toast.error });
  const { provider, model, source } = price;
  return (
    <li className="flex items-center gap-1 px-4 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">
          {model} <span className="ml-1 font-normal text-muted">{provider}</span>
        </p>
        <p className="text-xs text-muted">
          {describeRates(price)}, {sourceLabels[source]}
        </p>
      </div>
      <IconButton icon={Pencil} label={`Change the price of ${model}`} onClick={() => setEditing(true)} />
      {source === "person" && (
        <IconButton
          icon={Trash2}
          label={`Remove the price of ${model}`}
          onClick={() => remove.mutate({ query: { provider, model } })}
        />
      )}
      {editing && <PriceDialog price={price} onClose={() => setEditing(false)} />}
    </li>
  );
}

export function PriceList(): ReactNode {
  const prices = usePrices();
  return (
    <RowList query={prices} empty="None yet, so tasks show tokens and no cost.">
      {(price) => <PriceRow key={`${price.provider} ${price.model}`} price={price} />}
    </RowList>
  );
}
